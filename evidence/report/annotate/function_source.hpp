#pragma once

// The text of a sampled function, in the version that was sampled.

#include "evidence/report/annotate/annotation_options.hpp"
#include "evidence/report/annotate/line_profile.hpp"

namespace assay {

struct SourceLine {
  int number = 0;
  std::string_view text;
};

// The lines point into the profile, or into what the options found.
struct FunctionSource {
  std::vector<SourceLine> lines;  // rising, but with gaps between overloads
  std::string obstacle;           // a sentence that says why there are none, and what would help
  bool is_undefined = false;      // the file was read, and defines nothing of that name
};

// Where one arm's text comes from.
struct ArmSource {
  const CpuProfile& profile;
  const SourceFacts& facts;
  const AnnotationOptions& options;

  // The definitions that hold the sampled lines. Where none is recognised, a few lines around each.
  FunctionSource of_sampled(const SampledFunction& function, const FunctionLines& lines) const;

  // For a function that only the other arm's samples have. It is looked for in the file that is most like the
  // other's: by its text there, and then by its name.
  FunctionSource of_unsampled(const SampledFunction& function, const FunctionSource& in_other_arm) const;
};

// How many of their last parts two paths have in common.
std::size_t common_ending(std::string_view one, std::string_view other);

}  // namespace assay
