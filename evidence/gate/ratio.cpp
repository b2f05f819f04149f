#include "evidence/gate/ratio.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evidence/gate/layout_effects.hpp"
#include "evidence/gate/measure.hpp"
#include "evidence/stats/neighbours.hpp"
#include "evidence/stats/separation.hpp"

namespace assay {
namespace {

bool all_positive(const stats::Values& values) {
  return std::all_of(values.begin(), values.end(), [](double value) { return value > 0; });
}

// A centre is found by bisection, which can leave it just beside values that are all equal.
stats::ClippedCentre centre_among(const stats::Values& values, double usual_clip, stats::ErrorRates errors,
                                  const Edition& edition) {
  stats::ClippedCentre found = stats::clipped_centre(values, usual_clip, errors);
  const auto [least, most] = std::ranges::minmax(values);
  if (!edition.former.centres_keep_rounding)
    found.centre.estimate = std::clamp(found.centre.estimate, least, most);
  return found;
}

Estimate mapped(const Estimate& value, auto function) {
  Estimate result{function(value.estimate)};
  if (value.low) result.low = function(*value.low);
  if (value.high) result.high = function(*value.high);
  return result;
}

// Weighs each pair by its calls, so that a long process counts for as much as it took.
double total_of(const PairedValues& values, const stats::Values& arm) {
  double total = 0;
  double calls = 0;
  for (std::size_t i = 0; i < arm.size(); ++i) {
    const double weight = std::max<std::int64_t>(timed_part(*values.pairs[i]->reference).calls, 1);
    total += arm[i] * weight;
    calls += weight;
  }
  return total / calls;
}

Ratio exact_ratio(double reference, double subject) {
  Ratio ratio;
  ratio.scale = reference > 0 && subject >= 0 ? Scale::ratio : Scale::difference;
  ratio.estimate = ratio.scale == Scale::ratio ? subject / reference : subject - reference;
  ratio.low = ratio.high = ratio.of_totals = ratio.estimate;
  ratio.method = "exact/1";
  ratio.estimates = {"ratio_of_counts"};
  return ratio;
}

stats::Values logs_of_typical_rounds(const PairedValues& values, const Metric& metric) {
  stats::Values logs = logs_of_totals(values);
  for (std::size_t i = 0; i < logs.size(); ++i) {
    const stats::Values reference = round_logs(*values.pairs[i], Arm::reference, metric);
    const stats::Values subject = round_logs(*values.pairs[i], Arm::subject, metric);
    if (!reference.empty()) logs[i] = stats::shift_between_neighbours(reference, subject);
  }
  return logs;
}

// The median of a lockstep pair's rounds drops the machine's hiccups, and with them any cost that the
// workload pays only now and then. Hiccups hit either arm; such a cost shows as totals that lean the same way
// in pair after pair.
bool median_hides_a_cost(const stats::Values& totals, const stats::Values& typical, const Edition& edition) {
  constexpr std::size_t kFewestPairs = 8;
  constexpr double kStandardErrors = 3;
  if (totals.size() < kFewestPairs) return false;
  stats::Values excess;
  for (std::size_t i = 0; i < totals.size(); ++i) excess.push_back(totals[i] - typical[i]);
  return std::abs(stats::median(excess)) - kStandardErrors * stats::standard_error_of_median(excess) >
         edition.gate.least_hidden_cost;
}

struct PairLogs {
  stats::Values logs;
  double share_of_error = 1;
  std::optional<std::string_view> of_rounds;  // what stands for a pair that has rounds
};

PairLogs pair_logs(const ExperimentLog& log, const PairedValues& values, const Metric& metric,
                   Pairing pairing, const Edition& edition) {
  stats::Values totals = logs_of_totals(values);
  const double share =
      edition.former.slow_processes_are_discounted ? 1 : 1 - edition.gate.wide_clip_share_of_error;
  // In an unbroken loop every call counts for what it took.
  if (log.loops == Loops::unbroken)
    return {std::move(totals), share - edition.gate.separation_share_of_error};
  // Few turns hold a sample, so the typical one shows none of what a profiler costs.
  if (!traits_of(pairing).compares_rounds || log.overhead) return {std::move(totals), share};
  stats::Values typical = logs_of_typical_rounds(values, metric);
  if (median_hides_a_cost(totals, typical, edition)) {
    return {std::move(totals), share * edition.gate.totals_share_of_error, "totals"};
  }
  return {std::move(typical), share * (1 - edition.gate.totals_share_of_error), "neighbours"};
}

// The exit's saving pulls a difference towards none, so the truth may lie that much further out.
void allow_for_shared_exit(const PairedValues& values, Ratio& ratio, const Edition& edition) {
  const double allowance = edition.gate.shared_exit_ns / stats::median(values.reference);
  if (ratio.high && *ratio.high > 1) *ratio.high += allowance;
  if (ratio.low && *ratio.low < 1) *ratio.low /= 1 + allowance;
  ratio.estimates.figures.add({"exit_percent", allowance * 100});
}

double usual_clip(const Metric& metric, Pairing pairing, const Edition& edition) {
  const bool is_steady =
      metric.kind == MetricKind::instructions && !edition.former.instructions_are_exact_or_noisy;
  return is_steady ? edition.gate.instructions_clip : traits_of(pairing).usual_clip;
}

// A cost that only some processes pay is clipped away, however many pairs there are. A wide clip keeps it,
// and takes over once it shows more than the usual one allows.
std::optional<Estimate> centre_with_slow_processes(const PairedValues& values, const Estimate& usual,
                                                   double wide_clip, stats::ErrorRates errors,
                                                   const Edition& edition) {
  const stats::Values logs = logs_of_totals(values);
  if (edition.former.slow_processes_are_discounted || !usual.below(stats::mean(logs))) return std::nullopt;
  const double share = edition.gate.wide_clip_share_of_error;
  const Estimate wide = stats::clipped_centre_at(logs, wide_clip, {errors.low * share, errors.high * share});
  return wide.above(*usual.high) ? std::optional(wide) : std::nullopt;
}

// Counts of instructions seldom agree to the last one. Until there are enough for betting, a few that nearly
// agree give the range of their ratios, widened by as much again.
std::optional<Ratio> ratio_of_steady_counts(const PairedValues& values, const PairedValues& warmups,
                                            const Metric& metric, stats::ErrorRates errors,
                                            const Edition& edition) {
  constexpr double kLeastSpread = 1e-4;
  if (metric.kind != MetricKind::instructions || edition.former.instructions_are_exact_or_noisy) return {};
  const std::size_t count = values.pairs.size();
  const double error = std::min(errors.low, errors.high) * (1 - edition.gate.wide_clip_share_of_error);
  if (count + warmups.pairs.size() < edition.gate.fewest_agreeing_counts ||
      std::cmp_greater_equal(count, stats::fewest_values_for_bound(error)))
    return {};
  double spread = kLeastSpread;
  for (const auto arm : {&PairedValues::reference, &PairedValues::subject}) {
    stats::Values counts = values.*arm;
    counts.insert(counts.end(), (warmups.*arm).begin(), (warmups.*arm).end());
    const double own = std::ranges::max(counts) / std::ranges::min(counts) - 1;
    if (!all_positive(counts) || own > edition.gate.widest_agreeing_instructions) return {};
    spread += own;
  }
  const double estimate = stats::median(values.subject) / stats::median(values.reference);
  Ratio ratio{{estimate, estimate / (1 + 2 * spread), estimate * (1 + 2 * spread)}};
  ratio.of_totals = total_of(values, values.subject) / total_of(values, values.reference);
  ratio.method = "range/1";
  ratio.estimates = {"ratio_of_steady_counts"};
  return ratio;
}

Ratio ratio_by_betting(const ExperimentLog& log, const PairedValues& values, const Metric& metric,
                       Pairing pairing, stats::ErrorRates errors, const Edition& edition) {
  const PairLogs pairs = pair_logs(log, values, metric, pairing, edition);
  const stats::ErrorRates shared{errors.low * pairs.share_of_error, errors.high * pairs.share_of_error};
  const auto [centre, clip] = centre_among(pairs.logs, usual_clip(metric, pairing, edition), shared, edition);
  constexpr double kWideClip = 1;
  const auto wide = centre_with_slow_processes(values, centre, kWideClip, errors, edition);
  Estimate shift = wide.value_or(centre);
  std::optional<int> layouts;
  if (log.layouts) {
    const LayoutEffects effects(values, wide ? logs_of_totals(values) : pairs.logs);
    shift = effects.widened(shift, wide.has_value(), shared);
    layouts = effects.layouts();
  }
  Ratio ratio{mapped(shift, bounded_exp)};
  ratio.clip = wide ? kWideClip : clip;
  ratio.of_totals = total_of(values, values.subject) / total_of(values, values.reference);
  ratio.method = "clipped-betting/1";
  ratio.estimates = {"ratio_of_pairs",
                     {{"clip_percent", *ratio.clip * 100},
                      {"of_rounds", wide ? "wide" : pairs.of_rounds},
                      {"layouts", layouts}}};
  return ratio;
}

Ratio difference_by_betting(const PairedValues& values, const PairedValues& warmups, stats::ErrorRates errors,
                            const Edition& edition) {
  // The clip needs a scale that does not depend on the pairs.
  double size = 0;
  if (!warmups.pairs.empty()) size = std::max(std::abs(warmups.reference[0]), std::abs(warmups.subject[0]));
  stats::Values differences;
  for (std::size_t i = 0; i < values.pairs.size(); ++i)
    differences.push_back(values.subject[i] - values.reference[i]);
  const auto [centre, clip] = centre_among(differences, size > 0 ? size / 4 : 1, errors, edition);
  Ratio ratio{centre, Scale::difference};
  ratio.of_totals = stats::mean(differences);
  ratio.method = "clipped-betting/1";
  ratio.estimates = {"difference_of_pairs", {{"clip", clip}}};
  return ratio;
}

}  // namespace

double bounded_exp(double exponent) { return std::exp(std::clamp(exponent, -600.0, 600.0)); }

PairedValues paired_values(std::span<const Pair> pairs, const Metric& metric, Pairing pairing) {
  PairedValues values;
  for (const Pair& pair : pairs) {
    if (pair.pairing != pairing || !is_usable(pair.reference) || !is_usable(pair.subject)) continue;
    const auto reference = metric_value(*pair.reference, metric, pairing);
    const auto subject = metric_value(*pair.subject, metric, pairing);
    if (!reference || !subject) continue;
    values.pairs.push_back(&pair);
    values.reference.push_back(*reference);
    values.subject.push_back(*subject);
  }
  return values;
}

stats::Values pair_log_ratios(const ExperimentLog& log, const PairedValues& values, const Metric& metric,
                              Pairing pairing, const Edition& edition) {
  return pair_logs(log, values, metric, pairing, edition).logs;
}

double share_of_error(const ExperimentLog& log, const PairedValues& values, const Metric& metric,
                      Pairing pairing, const Edition& edition) {
  const bool has_logs = all_positive(values.reference) && all_positive(values.subject);
  return has_logs ? pair_logs(log, values, metric, pairing, edition).share_of_error : 1;
}

bool is_exact_count(const stats::Values& values, const stats::Values& warmups, const Metric& metric,
                    const Edition& edition) {
  if (metric.unit == Unit::nanoseconds || metric.kind == MetricKind::peak_rss || values.empty()) return false;
  const auto agreeing = [&](const stats::Values& list) {
    return static_cast<std::size_t>(std::count(list.begin(), list.end(), values[0]));
  };
  return agreeing(values) == values.size() &&
         values.size() + agreeing(warmups) >= edition.gate.fewest_agreeing_counts;
}

std::optional<Ratio> estimate_ratio(const ExperimentLog& log, const Metric& metric, Pairing pairing,
                                    stats::ErrorRates errors, const Edition& edition) {
  const PairedValues values = paired_values(log.pairs, metric, pairing);
  if (values.pairs.empty()) return std::nullopt;
  const PairedValues warmups = paired_values(log.warmups, metric, Pairing::alternate);

  Ratio ratio;
  if (is_exact_count(values.reference, warmups.reference, metric, edition) &&
      is_exact_count(values.subject, warmups.subject, metric, edition)) {
    ratio = exact_ratio(values.reference[0], values.subject[0]);
  } else if (const auto steady = ratio_of_steady_counts(values, warmups, metric, errors, edition)) {
    ratio = *steady;
  } else if (all_positive(values.reference) && all_positive(values.subject)) {
    ratio = ratio_by_betting(log, values, metric, pairing, errors, edition);
    if (traits_of(pairing).runs_at_once_on_one_core() && log.timing == Timing::process)
      allow_for_shared_exit(values, ratio, edition);
  } else {
    ratio = difference_by_betting(values, warmups, errors, edition);
  }
  ratio.low_level = 1 - errors.low;
  ratio.high_level = 1 - errors.high;
  return ratio;
}

std::optional<double> odds_against_subject(const ExperimentLog& log, const Metric& metric, Pairing pairing,
                                           const Edition& edition) {
  if (log.layouts) return std::nullopt;
  double odds = 1;
  for (const Pairing kind : {pairing, Pairing::alternate}) {
    const PairedValues values = paired_values(log.pairs, metric, kind);
    if (!all_positive(values.reference) || !all_positive(values.subject)) return std::nullopt;
    PairLogs pairs = pair_logs(log, values, metric, kind, edition);
    for (double& each : pairs.logs) each = metric.higher_is_better() ? -each : each;
    odds *=
        pairs.share_of_error * stats::odds_of_positive_centre(pairs.logs, usual_clip(metric, kind, edition));
    if (is_solo(kind)) break;
  }
  return odds;
}

std::optional<Ratio> ratio_of_separate_arms(const ExperimentLog& log, const Metric& metric, Pairing pairing,
                                            stats::ErrorRates errors, const Edition& edition) {
  PairedValues values = paired_values(log.pairs, metric, pairing);
  if (log.loops != Loops::unbroken || !all_positive(values.reference) || !all_positive(values.subject))
    return {};
  const auto logs = [](stats::Values list) {
    for (double& value : list) value = std::log(value);
    return list;
  };
  const double error = std::min(errors.low, errors.high) * edition.gate.separation_share_of_error;
  const auto shift = stats::shift_between_extremes(logs(values.reference), logs(values.subject), error);
  if (!shift) return {};
  Ratio ratio{mapped(*shift, bounded_exp), Scale::ratio, 1 - errors.low, 1 - errors.high};
  ratio.of_totals = total_of(values, values.subject) / total_of(values, values.reference);
  ratio.method = kSeparationMethod;
  ratio.estimates = {"ratio_of_separate_arms"};
  return ratio;
}

stats::Values logs_of_totals(const PairedValues& values) {
  stats::Values logs;
  for (std::size_t i = 0; i < values.pairs.size(); ++i) {
    logs.push_back(std::log(values.subject[i]) - std::log(values.reference[i]));
  }
  return logs;
}

}  // namespace assay
