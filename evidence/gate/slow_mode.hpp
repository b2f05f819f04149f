// Some programs are slow in one process out of many. The interval gives such a process little weight, and a
// few more pairs water it down in the totals, so a pass needs a rule of its own.
#pragma once

#include "evidence/gate/edition.hpp"
#include "evidence/gate/experiment.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

// The limitation `slow_mode`, if the candidate had much slower processes that the baseline did not, and too
// few have run to show that they are rare enough to stay within the tolerance. Needs a comparison with a
// ratio.
std::optional<Limitation> slow_mode_of_candidate(const Observations& observations, const Edition& edition,
                                                 const Experiment& comparison);

// That, or the same limitation if both arms had slow processes, and too few have run to show that they cost
// alike.
std::optional<Limitation> open_slow_mode(const Observations& observations, const Edition& edition,
                                         const Experiment& comparison);

// The share of processes below which a slow mode has a chance of `error_rate` or more to be absent from so
// many.
double rarest_mode_seen(std::int64_t processes, const Edition& edition);

}  // namespace assay
