#pragma once

#include "harness/profilers/causal/causal_traces.hpp"

namespace assay {

// The names of every stack that had been gathered when this was made.
class CausalNames {
 public:
  explicit CausalNames(const CausalTraces& traces);

  std::size_t stack_count() const { return named_stacks_.size(); }

  // Both are innermost first, and take a raw stack's number.
  std::vector<const ProfileFrame*> frames(int stack) const;
  // The user's own: those with source lines, or for want of any, the named ones outside the system's
  // libraries.
  std::vector<const ProfileFrame*> own_frames(int stack) const;

  // The innermost frame that is the user's own.
  CodePlace place_of(int stack) const;

 private:
  bool is_own(const ProfileFrame& frame) const;

  CallStacks named_;
  std::vector<int> named_stacks_;
};

// "file:line", if the frame has them.
std::optional<std::string> source_line_of(const ProfileFrame& frame);

}  // namespace assay
