#pragma once

#include "evidence/gate/edition.hpp"
#include "evidence/gate/experiment.hpp"
#include "evidence/gate/limitation.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

// An experiment's ratio turned so that more is always worse, with the gate's limit on the same scale.
struct Worsening {
  Estimate value;
  double of_totals = 0;
  double none = 1;   // no change
  double limit = 1;  // the tolerance or, below `none`, the claimed gain

  bool totals_within_limit() const;
};

// What the experiment's ratio is of. A profiler's overhead is always a matter of time: the whole workload's,
// or that of a zone, phase or mark.
const Metric& experiment_metric(const Observations& observations);

// Needs `experiment.ratio`.
Worsening worsening_of(const Experiment& experiment);

// The experiment's pairing, ratio and verdict, without the arms' summaries. The runner asks this when to
// stop, so it stops for the very reasons that the record gives.
Experiment assess_experiment(const Observations& observations, const Edition& edition);

// What a comparison's interval and totals say, before any check. Needs `comparison.ratio`.
Verdict verdict_of_interval(const Experiment& comparison, const Edition& edition);

// The pairs that both bounds of the experiment's interval need at least, given those so far.
int fewest_pairs(const Observations& observations, const Edition& edition);

// The failed check, if any, that keeps the experiment's pairing from passing.
std::optional<Limitation> validity_problem(const Observations& observations, const Edition& edition,
                                           Pairing pairing);

}  // namespace assay
