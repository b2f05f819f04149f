#pragma once

#include "evidence/gate/edition.hpp"
#include "evidence/gate/experiment.hpp"
#include "evidence/observation/observations.hpp"
#include "evidence/stats/betting.hpp"

namespace assay {

// The pairs that a ratio rests on, with each arm's value of the metric.
struct PairedValues {
  std::vector<const Pair*> pairs;
  stats::Values reference;
  stats::Values subject;
};

// The pairs of this pairing in which both processes are usable and have the metric.
PairedValues paired_values(std::span<const Pair> pairs, const Metric& metric, Pairing pairing);

// A stranger's observations may hold any number, and a record only finite ones.
double bounded_exp(double exponent);

// For each pair, the log of subject over reference. The values must be positive.
stats::Values logs_of_totals(const PairedValues& values);

// The same as the interval takes them: where a pair has rounds, it may be their median.
stats::Values pair_log_ratios(const ExperimentLog& log, const PairedValues& values, const Metric& metric,
                              Pairing pairing, const Edition& edition);

// The part of the error rates that the interval gets. Lockstep chooses from the data between two kinds of
// ratio, which share them.
double share_of_error(const ExperimentLog& log, const PairedValues& values, const Metric& metric,
                      Pairing pairing, const Edition& edition);

// Subject over reference, with its interval. Absent without a pair.
std::optional<Ratio> estimate_ratio(const ExperimentLog& log, const Metric& metric, Pairing pairing,
                                    stats::ErrorRates errors, const Edition& edition);

// What betting on each pair that the subject is worse makes of a stake of 1. Solo pairs count too. Absent
// where pairs share a layout's luck, or a value has no logarithm.
std::optional<double> odds_against_subject(const ExperimentLog& log, const Metric& metric, Pairing pairing,
                                           const Edition& edition);

inline constexpr std::string_view kSeparationMethod = "separation/1";

// The same from the extremes of each arm's first few unbroken loops, under a share of the error rates that
// `estimate_ratio` leaves. It may only raise an alarm. Absent for other loops, or too few.
std::optional<Ratio> ratio_of_separate_arms(const ExperimentLog& log, const Metric& metric, Pairing pairing,
                                            stats::ErrorRates errors, const Edition& edition);

// Whether `values` are counts that agree often enough, with each other and with `warmups`, to need no
// statistics.
bool is_exact_count(const stats::Values& values, const stats::Values& warmups, const Metric& metric,
                    const Edition& edition);

}  // namespace assay
