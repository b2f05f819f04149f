#include "evidence/sections/change/call_time.hpp"

#include <cmath>

#include "evidence/gate/measure.hpp"
#include "evidence/gate/ratio.hpp"

namespace assay {
namespace {

constexpr double kLargestRatio = 1e12;  // keeps a stranger's observations from overflowing a product

bool is_usable_ratio(const std::optional<Ratio>& ratio) {
  return ratio && ratio->scale == Scale::ratio && ratio->high.value_or(ratio->estimate) <= kLargestRatio;
}

std::optional<CallTime> call_time_in(const Metric& metric, const ExperimentLog& log, Pairing pairing,
                                     const Edition& edition) {
  constexpr double kErrorEachSide = 0.025;
  const auto ratio = estimate_ratio(log, metric, pairing, {kErrorEachSide, kErrorEachSide}, edition);
  if (!is_usable_ratio(ratio)) return std::nullopt;
  stats::Values solo = paired_values(log.pairs, metric, Pairing::alternate).reference;
  if (solo.empty()) solo = paired_values(log.pairs, metric, pairing).reference;
  return CallTime{stats::median(std::move(solo)), *ratio};
}

// Of the median solo process; 0 if there is none.
double cpu_over_wall_time(const ExperimentLog& log, Arm arm) {
  stats::Values parts;
  for (const Process* process : solo_processes(log.pairs, arm)) {
    const auto cpu = metric_value(*process, cpu_time_metric(), Pairing::alternate);
    const auto wall = metric_value(*process, wall_time_metric(), Pairing::alternate);
    if (cpu && wall > 0) parts.push_back(*cpu / *wall);
  }
  return parts.empty() ? 0 : stats::median(std::move(parts));
}

bool has_one_kind_of_time(const ExperimentLog& log, double ratio) {
  constexpr double kMostDifference = 0.1;
  constexpr double kMostPartOfChange = 0.25;
  const double before = cpu_over_wall_time(log, Arm::reference);
  const double after = cpu_over_wall_time(log, Arm::subject);
  return std::abs(before - 1) <= kMostDifference && std::abs(after - 1) <= kMostDifference &&
         std::abs(after - before) <= kMostPartOfChange * std::abs(ratio - 1);
}

}  // namespace

std::optional<CallTime> call_time_of(const Observations& observations, const Experiment& comparison,
                                     SampledEvent event, const Edition& edition) {
  const ExperimentLog& log = *observations.comparison;
  const Metric& sampled = event == SampledEvent::wall_time ? wall_time_metric() : cpu_time_metric();
  const Metric& compared = observations.plan.metric;
  const bool takes_its_figures =
      !edition.former.changes_go_by_name && compared.is_time() && is_usable_ratio(comparison.ratio) &&
      (compared.kind == sampled.kind || has_one_kind_of_time(log, comparison.ratio->estimate));
  auto time = call_time_in(takes_its_figures ? compared : sampled, log, comparison.pairing, edition);
  if (time && takes_its_figures &&
      (time->ratio.estimate != comparison.ratio->estimate || !time->ratio.is_bounded()))
    time->ratio = *comparison.ratio;  // it was decided by another method
  return time;
}

bool keeps_pace(double cpu_ratio, double wall_ratio) {
  return wall_ratio != 1 && (cpu_ratio - 1) / (wall_ratio - 1) >= 0.5;
}

std::optional<double> change_off_cpu_ns(const Observations& observations, const Experiment& comparison,
                                        SampledEvent event, const CallTime& sampled, const Edition& edition) {
  const bool counts_waiting =
      observations.plan.metric.kind != MetricKind::cpu_time || edition.former.waiting_explains_cpu_time;
  if (!counts_waiting || event != SampledEvent::cpu_time) return std::nullopt;
  const auto wall = call_time_in(wall_time_metric(), *observations.comparison, comparison.pairing, edition);
  if (!wall || !(wall->ratio.above(1) || wall->ratio.below(1))) return std::nullopt;
  const double wall_change_ns = wall->baseline_ns * (wall->ratio.estimate - 1);
  const double cpu_change_ns = sampled.baseline_ns * (sampled.ratio.estimate - 1);
  if (wall_change_ns == 0 || cpu_change_ns / wall_change_ns >= 0.5) return std::nullopt;
  if (!edition.former.changes_go_by_name && keeps_pace(sampled.ratio.estimate, wall->ratio.estimate))
    return std::nullopt;
  return wall_change_ns;
}

}  // namespace assay
