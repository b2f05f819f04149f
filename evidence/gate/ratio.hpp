#pragma once

#include "evidence/gate/experiment.hpp"
#include "evidence/observation/observations.hpp"
#include "evidence/stats/betting.hpp"

namespace assay {

// In a duet of commands, the one that ends last finds the code for exiting in the caches, and saves up to
// this.
inline constexpr double kSharedExitNs = 200e3;

// The pairs that a ratio rests on, with each arm's value of the metric.
struct PairedValues {
  std::vector<const Pair*> pairs;
  stats::Values reference;
  stats::Values subject;
};

// The pairs of this pairing in which both processes are usable and have the metric.
PairedValues paired_values(const std::vector<Pair>& pairs, const Metric& metric, Pairing pairing);

// For each pair, the log of subject over reference. The values must be positive.
stats::Values pair_log_ratios(const PairedValues& values, const Metric& metric, Pairing pairing);

// The part of the error rates that the interval gets. Lockstep chooses from the data between two kinds of
// ratio, which share them.
double share_of_error(const PairedValues& values, const Metric& metric, Pairing pairing);

// Subject over reference, with its interval. Absent without a pair.
std::optional<Ratio> estimate_ratio(const ExperimentLog& log, const Metric& metric, Pairing pairing,
                                    stats::ErrorRates errors);

// Whether `values` are counts that agree often enough, with each other and with `warmups`, to need no
// statistics.
bool is_exact_count(const stats::Values& values, const stats::Values& warmups, const Metric& metric);

}  // namespace assay
