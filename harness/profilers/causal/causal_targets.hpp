// Chooses what to experiment on, from the samples and waits so far.
#pragma once

#include <set>

#include "harness/profilers/causal/causal_names.hpp"

namespace assay {

struct ChosenTarget {
  TargetFacts facts;
  std::optional<std::string> file;  // tells functions of one name apart
  std::set<SiteKey> wait_sites;

  // Whether code in this frame, or called from it, belongs to the target.
  bool holds(const ProfileFrame& frame) const;
};

// Adds the targets that have come to light, and brings the facts of all up to date. A target keeps its index.
// `asked` is what the user named; if it is empty, Assay chooses.
void update_targets(const CausalTraces& traces, const CausalNames& names,
                    const std::vector<std::string>& asked, std::vector<ChosenTarget>& targets);

// For each raw stack, a bit for each target that it lies in.
std::vector<std::uint32_t> target_bits(const CausalNames& names, const std::vector<ChosenTarget>& targets);

// Whether `asked` names this frame's function, with or without its scopes and parameters, or its FILE:LINE.
bool names_function(std::string_view asked, std::string_view function);
bool names_line(std::string_view asked, const ProfileFrame& frame);

// The parts of update_targets.
void add_code_targets(const CausalTraces& traces, const CausalNames& names,
                      const std::vector<std::string>& asked, std::vector<ChosenTarget>& targets);
void update_wait_targets(const CausalTraces& traces, const CausalNames& names,
                         const std::vector<std::string>& asked, std::vector<ChosenTarget>& targets);

// Samples by raw stack, over all sites.
std::map<int, std::int64_t> samples_by_stack(const CausalTraces& traces);

}  // namespace assay
