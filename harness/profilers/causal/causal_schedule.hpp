// What the next process tries, and how long its windows are.
#pragma once

#include "evidence/sections/causal/causal_summary.hpp"
#include "harness/profilers/causal/causal_traces.hpp"

namespace assay {

using CausalSchedule = std::array<probe::PlannedExperiment, probe::kScheduleLength>;

// Spreads experiments over the targets of `profile` and over `speedups`, carrying on from those that have
// run. A promising target gets more than a hopeless one, but only a few times as many: choosing by earlier
// results biases them, and a decoy needs its share to be shown as one.
CausalSchedule schedule_experiments(const CausalProfile& profile, const std::vector<int>& speedups,
                                    std::uint64_t seed);

// Whether every curve is known well enough that more experiments would change no decision.
bool curves_are_known(const CausalProfile& profile);

// How many times longer than usual an experiment's windows should be. They have to span the program's own
// stalls, as when a buffer fills and is flushed.
double window_stretch(const UndelayedTotals& totals);

// Fills in the lengths of windows, and how to pause, from the processes so far.
void plan_windows(const CausalTraces& traces, const MarkId& pace, int usable_cores, double stretch,
                  probe::CausalPlan& plan);

}  // namespace assay
