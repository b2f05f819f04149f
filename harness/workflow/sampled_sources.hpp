#pragma once

#include "harness/project/arms/baseline.hpp"

namespace assay {

// Gives the candidate's sampled source files their paths in its repository, if it is a comparison and has
// one. Takes observations from before redaction, whose sources have been described.
void place_sampled_sources(const std::optional<Baseline>& baseline, const Redaction& redaction,
                           Observations& observations);

}  // namespace assay
