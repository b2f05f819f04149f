#include "evidence/gate/slow_mode.hpp"

#include <cmath>

#include "evidence/gate/gate.hpp"
#include "evidence/gate/measure.hpp"

namespace assay {
namespace {

constexpr double kNormalQuantile = 2.326;  // for a chance of 1%

// One arm's processes, of whatever pairing, each as a multiple of the arm's median.
struct RelativeProcesses {
  stats::Values times;
  stats::Values cpu_times;
  stats::Values waits;
  std::vector<bool> ran_alone;
};

RelativeProcesses relative_processes(const ExperimentLog& log, const Metric& metric, Arm arm) {
  RelativeProcesses all;
  for (const Pair& pair : log.pairs) {
    if (!is_usable(pair.reference) || !is_usable(pair.subject)) continue;
    all.times.push_back(metric_value(*pair[arm], metric, pair.pairing).value_or(0));
    all.cpu_times.push_back(metric_value(*pair[arm], cpu_time_metric(), pair.pairing).value_or(0));
    all.ran_alone.push_back(is_solo(pair.pairing));
    all.waits.push_back(timed_part(*pair[arm]).waits.value_or(0) + 1.0);
  }
  for (stats::Values* values : {&all.times, &all.cpu_times, &all.waits}) {
    const double median = values->empty() ? 0 : stats::median(*values);
    for (double& value : *values) value = median > 0 ? value / median : 1;
  }
  return all;
}

// How slow the machine was for a process, going by the other arm. A solo process does not meet its partner's
// moments, so the fine pairs on either side say as much.
double slowness_of_machine(const RelativeProcesses& partner, std::size_t index) {
  double slowness = std::max(partner.times[index], 1.0);
  if (!partner.ran_alone[index]) return slowness;
  for (const std::size_t neighbour : {index - 1, index + 1}) {
    if (neighbour < partner.times.size() && !partner.ran_alone[neighbour])
      slowness = std::max(slowness, partner.times[neighbour]);
  }
  return slowness;
}

// By how much each slow process was. One that only stood in the queue, or whose partner was slow too, met a
// busy machine.
stats::Values slow_processes(const RelativeProcesses& arm, const RelativeProcesses& partner, double factor) {
  stats::Values slow;
  for (std::size_t i = 0; i < arm.times.size(); ++i) {
    const bool did_more = arm.cpu_times[i] >= factor || arm.waits[i] >= factor;
    if (did_more && arm.times[i] >= factor * slowness_of_machine(partner, i)) slow.push_back(arm.times[i]);
  }
  return slow;
}

// The mean of a Poisson count that is at most `count` with a chance of 1%, by Wilson and Hilferty's formula.
double most_expected(double count) {
  return (count + 1) * std::pow(1 - 1 / (9 * (count + 1)) + kNormalQuantile / (3 * std::sqrt(count + 1)), 3);
}

// Each arm's slow processes, by how much they were.
struct SlowProcesses {
  stats::Values baseline;
  stats::Values candidate;
  std::size_t pairs = 0;

  Limitation limitation() const {
    return Limitation("slow_mode", {{"slow", candidate.size()},
                                    {"processes", pairs},
                                    {"factor", stats::mean(candidate)},
                                    {"slow_in_baseline", baseline.size()}});
  }
};

SlowProcesses slow_in_arms(const Observations& observations, const Edition& edition, double factor) {
  const Metric& metric = observations.plan.metric;
  if (edition.former.slow_processes_are_discounted || !metric.is_time() || metric.higher_is_better())
    return {};
  const RelativeProcesses baseline = relative_processes(*observations.comparison, metric, Arm::reference);
  const RelativeProcesses candidate = relative_processes(*observations.comparison, metric, Arm::subject);
  return {slow_processes(baseline, candidate, factor), slow_processes(candidate, baseline, factor),
          candidate.times.size()};
}

// The totals then depend on which arm happened to meet the mode more often, and may hide that it has grown.
std::optional<Limitation> slow_mode_of_both(const Observations& observations, const Edition& edition,
                                            const Experiment& comparison) {
  constexpr double kLeastFactor = 1.15;
  constexpr std::size_t kFewestInMode = 3;
  const SlowProcesses slow = slow_in_arms(observations, edition, kLeastFactor);
  if (slow.candidate.empty() || slow.candidate.size() + slow.baseline.size() < kFewestInMode) return {};

  double added = 0;
  double variance = 0;
  for (const stats::Values* arm : {&slow.baseline, &slow.candidate}) {
    for (const double factor : *arm) {
      added += arm == &slow.candidate ? factor - 1 : 1 - factor;
      variance += (factor - 1) * (factor - 1);
    }
  }
  const double most_cost = (added + kNormalQuantile * std::sqrt(variance)) / slow.pairs;
  const double hidden = most_hidden_beyond_limit(edition.loops.most_hidden, observations.plan, edition);
  if (comparison.ratio->estimate * (1 + most_cost) <= 1 + observations.plan.allowed_worsening() + hidden)
    return {};
  return slow.limitation();
}

}  // namespace

std::optional<Limitation> slow_mode_of_candidate(const Observations& observations, const Edition& edition,
                                                 const Experiment& comparison) {
  constexpr std::size_t kTimesTheBaselines = 4;  // a machine's hiccups hit both arms, but not equally often
  const SlowProcesses slow = slow_in_arms(observations, edition, edition.gate.slow_process_factor);
  if (slow.candidate.size() <= kTimesTheBaselines * slow.baseline.size()) return {};

  const double most_cost =
      most_expected(slow.candidate.size()) / slow.pairs * (stats::mean(slow.candidate) - 1);
  if (comparison.ratio->estimate * (1 + most_cost) <= 1 + observations.plan.allowed_worsening()) return {};
  return slow.limitation();
}

std::optional<Limitation> open_slow_mode(const Observations& observations, const Edition& edition,
                                         const Experiment& comparison) {
  if (auto own = slow_mode_of_candidate(observations, edition, comparison)) return own;
  return slow_mode_of_both(observations, edition, comparison);
}

double rarest_mode_seen(std::int64_t processes, const Edition& edition) {
  return 1 - std::pow(edition.gate.error_rate, 1.0 / std::max<std::int64_t>(processes, 1));
}

}  // namespace assay
