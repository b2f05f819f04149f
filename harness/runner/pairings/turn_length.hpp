#pragma once

#include <functional>

#include "evidence/observation/experiment.hpp"

namespace assay {

// Whether short lockstep turns would go into recovering from the partner's, as they do in code that relies on
// a trained branch predictor. `run_trial` runs one lockstep pair, numbered from 0 in the schedule of `seed`;
// it is called once, or a few times if that leaves doubt. Trials take no part in the ratio, so choosing from
// them is safe.
bool needs_long_turns(std::int64_t seed, const std::function<Pair(std::size_t index)>& run_trial);

}  // namespace assay
