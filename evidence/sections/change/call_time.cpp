#include "evidence/sections/change/call_time.hpp"

#include <algorithm>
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

enum class Queueing { counts, is_left_out };

std::optional<double> solo_wall_ns(const Process& process, Queueing queueing) {
  const auto wall = metric_value(process, wall_time_metric(), Pairing::alternate);
  if (!wall || queueing == Queueing::counts || process.wall_ns <= 0) return wall;
  const double queued =
      static_cast<double>(process.queued_ns.value_or(0)) / static_cast<double>(process.wall_ns);
  const Turn timed = timed_part(process);
  // The metric may have left it out already.
  return std::min(*wall, (1 - queued) * static_cast<double>(timed.wall_ns) /
                             static_cast<double>(std::max<std::int64_t>(timed.calls, 1)));
}

// Of the median solo process; 0 if there is none.
double cpu_over_wall_time(const ExperimentLog& log, Arm arm, Queueing queueing) {
  stats::Values parts;
  for (const Process* process : solo_processes(log.pairs, arm)) {
    const auto cpu = metric_value(*process, cpu_time_metric(), Pairing::alternate);
    const auto wall = solo_wall_ns(*process, queueing);
    if (cpu && wall > 0) parts.push_back(*cpu / *wall);
  }
  return parts.empty() ? 0 : stats::median(std::move(parts));
}

bool has_one_kind_of_time(const ExperimentLog& log, double ratio, Queueing queueing) {
  constexpr double kMostDifference = 0.1;
  constexpr double kMostPartOfChange = 0.25;
  const double before = cpu_over_wall_time(log, Arm::reference, queueing);
  const double after = cpu_over_wall_time(log, Arm::subject, queueing);
  return std::abs(before - 1) <= kMostDifference && std::abs(after - 1) <= kMostDifference &&
         std::abs(after - before) <= kMostPartOfChange * std::abs(ratio - 1);
}

// Whether the change in wall time is one in CPU time, which a busy machine has only stretched.
bool is_change_of_work(const ExperimentLog& log, const Experiment& comparison, const Edition& edition) {
  if (traits_of(comparison.pairing).time_basis == TimeBasis::cpu) return true;
  const double ratio = comparison.ratio->estimate;
  if (!has_one_kind_of_time(log, ratio, Queueing::is_left_out)) return false;
  const auto cpu = call_time_in(cpu_time_metric(), log, comparison.pairing, edition);
  return cpu && keeps_pace(cpu->ratio.estimate, ratio);
}

}  // namespace

std::optional<CallTime> call_time_of(const Observations& observations, const Experiment& comparison,
                                     SampledEvent event, const Edition& edition) {
  const ExperimentLog& log = *observations.comparison;
  const Metric& sampled = event == SampledEvent::wall_time ? wall_time_metric() : cpu_time_metric();
  const Metric& compared = observations.plan.metric;
  const bool takes_its_figures =
      !edition.former.changes_go_by_name && compared.is_time() && is_usable_ratio(comparison.ratio) &&
      (compared.kind == sampled.kind ||
       has_one_kind_of_time(log, comparison.ratio->estimate, Queueing::counts) ||
       (event == SampledEvent::cpu_time && is_change_of_work(log, comparison, edition)));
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
