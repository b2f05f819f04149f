#include "evidence/gate/slow_mode.hpp"

#include <cmath>

#include "evidence/gate/measure.hpp"

namespace assay {
namespace {

// One arm's processes, of whatever pairing, each as a multiple of the arm's median.
struct RelativeProcesses {
  stats::Values times;
  stats::Values cpu_times;
  stats::Values waits;
};

RelativeProcesses relative_processes(const ExperimentLog& log, const Metric& metric, Arm arm) {
  RelativeProcesses all;
  for (const Pair& pair : log.pairs) {
    if (!is_usable(pair.reference) || !is_usable(pair.subject)) continue;
    all.times.push_back(metric_value(*pair[arm], metric, pair.pairing).value_or(0));
    all.cpu_times.push_back(metric_value(*pair[arm], cpu_time_metric(), pair.pairing).value_or(0));
    all.waits.push_back(timed_part(*pair[arm]).waits.value_or(0) + 1.0);
  }
  for (stats::Values* values : {&all.times, &all.cpu_times, &all.waits}) {
    const double median = values->empty() ? 0 : stats::median(*values);
    for (double& value : *values) value = median > 0 ? value / median : 1;
  }
  return all;
}

// By how much each slow process was. One that only stood in the queue, or whose partner was slow too, met a
// busy machine.
stats::Values slow_processes(const RelativeProcesses& arm, const RelativeProcesses& partner, double factor) {
  stats::Values slow;
  for (std::size_t i = 0; i < arm.times.size(); ++i) {
    const bool did_more = arm.cpu_times[i] >= factor || arm.waits[i] >= factor;
    if (did_more && arm.times[i] >= factor * std::max(partner.times[i], 1.0)) slow.push_back(arm.times[i]);
  }
  return slow;
}

// The mean of a Poisson count that is at most `count` with a chance of 1%, by Wilson and Hilferty's formula.
double most_expected(double count) {
  constexpr double kNormalQuantile = 2.326;
  return (count + 1) * std::pow(1 - 1 / (9 * (count + 1)) + kNormalQuantile / (3 * std::sqrt(count + 1)), 3);
}

}  // namespace

std::optional<Limitation> open_slow_mode(const Observations& observations, const Edition& edition,
                                         const Experiment& comparison) {
  constexpr std::size_t kTimesTheBaselines = 4;  // a machine's hiccups hit both arms, but not equally often
  const Metric& metric = observations.plan.metric;
  if (edition.former.slow_processes_are_discounted || !metric.is_time() || metric.higher_is_better())
    return {};
  const RelativeProcesses baseline = relative_processes(*observations.comparison, metric, Arm::reference);
  const RelativeProcesses candidate = relative_processes(*observations.comparison, metric, Arm::subject);
  const stats::Values slow = slow_processes(candidate, baseline, edition.gate.slow_process_factor);
  const std::size_t in_baseline =
      slow_processes(baseline, candidate, edition.gate.slow_process_factor).size();
  if (slow.size() <= kTimesTheBaselines * in_baseline) return {};

  const double most_cost = most_expected(slow.size()) / candidate.times.size() * (stats::mean(slow) - 1);
  if (comparison.ratio->estimate * (1 + most_cost) <= 1 + observations.plan.max_slowdown) return {};
  return Limitation("slow_mode", {{"slow", slow.size()},
                                  {"processes", candidate.times.size()},
                                  {"factor", stats::mean(slow)},
                                  {"in_baseline", in_baseline}});
}

double rarest_mode_seen(std::int64_t processes, const Edition& edition) {
  return 1 - std::pow(edition.gate.error_rate, 1.0 / std::max<std::int64_t>(processes, 1));
}

}  // namespace assay
