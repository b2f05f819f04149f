#pragma once

// Which functions of a case are shown line by line.

#include "evidence/observation/arm.hpp"
#include "evidence/observation/compared_function.hpp"
#include "evidence/report/annotate/line_profile.hpp"

namespace assay {

// An arm's profile, and the factor that gives its weights the scale on which the arms are compared.
struct ScaledProfile {
  LineProfile lines;
  double scale = 1;
  std::map<std::string, std::string> new_names;  // of the baseline's functions that the candidate has renamed
};

// An arm that is not shown has none.
using ScaledProfiles = PerArm<std::optional<ScaledProfile>>;

// One function as each arm's samples have it. It is null in an arm that has none of it.
struct MatchedFunction : PerArm<const SampledFunction*> {
  const SampledFunction& any() const { return subject != nullptr ? *subject : *reference; }
};

// All that were sampled, by their own time or, between two arms, by its change: the largest first.
std::vector<MatchedFunction> match_functions(const ScaledProfiles& profiles);

// At most `most` of the project's functions that matter most. Between two arms, as many edited ones follow.
std::vector<MatchedFunction> leading_functions(const ScaledProfiles& profiles,
                                               const std::vector<ComparedFunction>& compared,
                                               std::size_t most);

// Those with that name. If there is none, those whose name ends in it after a scope; then those that hold it.
std::vector<MatchedFunction> functions_named(const ScaledProfiles& profiles, const std::string& name);

}  // namespace assay
