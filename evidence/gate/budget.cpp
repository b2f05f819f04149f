#include "evidence/gate/budget.hpp"

#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/gate/arm_summary.hpp"
#include "evidence/gate/gate.hpp"
#include "evidence/gate/measure.hpp"
#include "evidence/gate/ratio.hpp"

namespace assay {
namespace {

// The budget's statistic within one process. A command's process is a single call, which is its own
// statistic.
std::optional<double> value_in_process(const Process& process, const Budget& budget) {
  if (budget.metric.kind != MetricKind::wall_time)
    return metric_value(process, budget.metric, Pairing::alternate);
  stats::Values times = call_times_ns(process);
  if (budget.statistic == Budget::Statistic::quantile)
    return stats::quantile_in_place(times, budget.fraction);
  if (budget.statistic == Budget::Statistic::max) return *std::max_element(times.begin(), times.end());
  return stats::mean(times);
}

stats::Values values_in(const std::vector<Pair>& pairs, Arm arm, const Budget& budget) {
  stats::Values values;
  for (const Process* process : solo_processes(pairs, arm)) {
    if (const auto value = value_in_process(*process, budget)) values.push_back(*value);
  }
  return values;
}

// The unit of inference is always the process: calls within one are not independent.
void estimate_budget(const Observations& observations, const Edition& edition, const Budget& budget,
                     BudgetResult& result) {
  const ExperimentLog& log = *observations.experiment();
  if (ran_under_valgrind(log) && budget.metric.unit != Unit::count) return;
  const Arm arm = budget.metric.needs_heap_profile() ? Arm::subject : observations.main_arm();
  const stats::Values values = values_in(log.pairs, arm, budget);
  if (values.empty()) return;
  const stats::ErrorRates errors = gate_error_rates(observations, edition, budget.is_minimum);
  const stats::Values warmups = values_in(log.warmups, arm, budget);

  if (is_exact_count(values, warmups, budget.metric, edition)) {
    result.value = {values[0], values[0], values[0]};
    result.estimates = {"budget_of_count"};
  } else if (budget.statistic == Budget::Statistic::max) {
    const double longest = *std::max_element(values.begin(), values.end());
    result.value = {longest, longest};
    if (std::ssize(values) >= stats::fewest_values_for_bound(edition.gate.error_rate))
      result.value->high = longest;
    result.estimates = {"budget_of_longest"};
  } else if (log.timing != Timing::process) {
    result.value = stats::quantile_interval(values, 0.5, errors);
    result.estimates = {"budget_of_typical_process"};
  } else if (budget.statistic == Budget::Statistic::mean) {
    const auto [centre, clip] = stats::clipped_centre(values, std::max(budget.limit, 1.0) / 5, errors);
    result.value = centre;
    result.estimates = {"budget_of_clipped_mean", {{"clip_ns", clip}}};
  } else {
    result.value = stats::quantile_interval(values, budget.fraction, errors);
    result.estimates = {"budget_of_percentile", {{"percentile", budget.fraction * 100}}};
  }
}

Verdict assess_budget(const Budget& budget, const Estimate& value) {
  const auto worst = budget.is_minimum ? value.low : value.high;
  const auto best = budget.is_minimum ? value.high : value.low;
  if (best && !budget.allows(*best)) return Verdict::regression;
  return worst && budget.allows(*worst) ? Verdict::pass : Verdict::inconclusive;
}

}  // namespace

std::vector<BudgetResult> assess_budgets(const Observations& observations, const Edition& edition) {
  std::vector<BudgetResult> results;
  for (const Budget& budget : observations.plan.budgets) {
    BudgetResult result{budget.text, budget.limit, budget.metric.unit, std::nullopt, {"budget_unmeasured"}};
    if (observations.experiment() != nullptr) estimate_budget(observations, edition, budget, result);
    if (result.value) result.assessment = assess_budget(budget, *result.value);
    results.push_back(std::move(result));
  }
  return results;
}

bool compares_heap(const Observations& observations) {
  return observations.comparison && observations.plan.metric.needs_heap_profile();
}

}  // namespace assay
