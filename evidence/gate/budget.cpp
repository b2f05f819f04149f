#include "evidence/gate/budget.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/gate/arm_summary.hpp"
#include "evidence/gate/gate.hpp"
#include "evidence/gate/loop_check.hpp"
#include "evidence/gate/measure.hpp"
#include "evidence/gate/ratio.hpp"

namespace assay {
namespace {

using Statistic = Budget::Statistic;

// The budget's statistic within one process. A command's process is a single call, which is its own
// statistic.
std::optional<double> value_in_process(const Process& process, const Budget& budget) {
  if (budget.metric.kind != MetricKind::wall_time)
    return metric_value(process, budget.metric, Pairing::alternate);
  stats::Values times = call_times_ns(process);
  if (budget.statistic == Statistic::quantile) return stats::quantile_in_place(times, budget.fraction);
  if (budget.statistic == Statistic::max) return *std::max_element(times.begin(), times.end());
  return stats::mean(times);
}

stats::Values values_in(const std::vector<const Process*>& processes, const Budget& budget) {
  stats::Values values;
  for (const Process* process : processes) {
    if (const auto value = value_in_process(*process, budget)) values.push_back(*value);
  }
  return values;
}

// The most calls that were timed as one.
double largest_batch(const std::vector<const Process*>& processes) {
  std::int64_t largest = 1;
  for (const Process* process : processes) {
    largest = std::max(largest, process->batch_size.value_or(1));
    if (!process->batches_ns.empty()) continue;
    for (const Turn& turn : process->turns) largest = std::max(largest, turn.calls);
  }
  return static_cast<double>(largest);
}

// `figure` becomes the estimate, and the interval reaches to it.
Estimate widened_to(double figure, Estimate interval) {
  interval.estimate = figure;
  if (interval.low) interval.low = std::min(*interval.low, figure);
  if (interval.high) interval.high = std::max(*interval.high, figure);
  return interval;
}

// The unit of inference is always the process: calls within one are not independent.
class BudgetEstimator {
 public:
  BudgetEstimator(const Observations& observations, const Edition& edition, const Budget& budget,
                  BudgetResult& result)
      : log_(*observations.experiment()),
        edition_(edition),
        budget_(budget),
        result_(result),
        arm_(budget.metric.needs_heap_profile() ? Arm::subject : observations.main_arm()),
        processes_(solo_processes(log_.pairs, arm_)),
        values_(values_in(processes_, budget)),
        errors_(gate_error_rates(observations, edition, budget.is_minimum)) {}

  void estimate() {
    if (values_.empty() || (ran_under_valgrind(log_) && budget_.metric.unit != Unit::count)) return;
    if (is_exact_count(values_, values_in(solo_processes(log_.warmups, arm_), budget_), budget_.metric,
                       edition_))
      return set({values_[0], values_[0], values_[0]}, {"budget_of_count"});
    if (edition_.former.budgets_of_typical_process) return estimate_as_in_first_edition();

    if (budget_.metric.is_peak()) return set(largest(), {"budget_of_largest"});
    if (budget_.statistic == Statistic::of_metric) return set(over_processes(0.5), percentile(0.5));
    if (budget_.statistic == Statistic::mean) return set(mean(), {"budget_of_mean"});
    if (const double batch = largest_batch(processes_); batch > 1) return estimate_from_batches(batch);
    if (budget_.statistic == Statistic::max) return set(largest(), {"budget_of_longest"});
    if (log_.timing == Timing::process)
      return set(over_processes(budget_.fraction), percentile(budget_.fraction));
    Estimate value = quantile_of_all();
    if (!budget_.is_minimum && too_many_calls_exceed())
      value.low = std::max(value.low.value_or(0), std::nextafter(budget_.limit, HUGE_VAL));
    set(value, {"budget_of_all_calls"});
  }

 private:
  void set(const Estimate& value, Explanation estimates) {
    result_.value = value;
    result_.estimates = std::move(estimates);
  }

  static Explanation percentile(double fraction) {
    return {"budget_of_percentile", {{"percentile", fraction * 100}}};
  }

  Estimate over_processes(double fraction) const {
    return stats::quantile_interval(values_, fraction, errors_);
  }

  Estimate largest() const {
    const double most = std::ranges::max(values_);
    const bool has_enough = std::ssize(values_) >= stats::fewest_values_for_bound(edition_.gate.error_rate);
    return {most, most, has_enough ? std::optional(most) : std::nullopt};
  }

  Estimate quantile_of_all() const {
    stats::Values times;
    for (const Process* process : processes_) {
      const stats::Values own = call_times_ns(*process);
      times.insert(times.end(), own.begin(), own.end());
    }
    const stats::ErrorRates errors{errors_.low * (1 - edition_.gate.wide_clip_share_of_error), errors_.high};
    return widened_to(stats::quantile_in_place(times, budget_.fraction),
                      stats::quantile_interval(values_, 0.5, errors));
  }

  // Whether more calls are beyond the limit than the percentile leaves, though the typical process may have
  // none.
  bool too_many_calls_exceed() const {
    stats::Values shares;
    for (const Process* process : processes_) {
      const stats::Values times = call_times_ns(*process);
      shares.push_back(static_cast<double>(
                           std::ranges::count_if(times, [&](double time) { return time > budget_.limit; })) /
                       times.size());
    }
    const double error = errors_.low * edition_.gate.wide_clip_share_of_error;
    return stats::clipped_centre_at(shares, 1, {error, error}).above(1 - budget_.fraction);
  }

  // A narrow clip bounds steady times soonest. Times cannot be negative, so a wide one cuts off only long
  // ones, and its lower bound holds for the plain mean.
  Estimate mean() const {
    constexpr double kWideClip = 16;
    stats::Values means;
    double total_ns = 0;
    double calls = 0;
    for (const Process* process : processes_) {
      const Turn timed = timed_part(*process);
      const double own_calls = std::max<std::int64_t>(timed.calls, 1);
      means.push_back(timed.wall_ns / own_calls);
      total_ns += timed.wall_ns;
      calls += own_calls;
    }
    const double scale = std::max(budget_.limit, 1.0);
    const double wide_share = edition_.gate.wide_clip_share_of_error;
    Estimate interval =
        stats::clipped_centre(means, scale / 5, {errors_.low * (1 - wide_share), errors_.high}).centre;
    if (const auto low =
            stats::clipped_centre_at(means, scale * kWideClip, {errors_.low * wide_share, errors_.high}).low)
      interval.low = std::max(interval.low.value_or(*low), *low);
    return widened_to(total_ns / calls, interval);
  }

  // A batch's mean says little of its single calls: the longest lies between that and the batch's sum, and by
  // Markov's inequality at most one call in n takes n times the mean. The median is that of the batches,
  // which is what benchmark libraries report under that name.
  void estimate_from_batches(double batch) {
    if (budget_.statistic == Statistic::quantile && budget_.fraction == 0.5)
      return set(quantile_of_all(), {"budget_of_median_batch"});
    Estimate value = budget_.statistic == Statistic::max
                         ? largest()
                         : Estimate{quantile_of_all().estimate, std::nullopt, mean().high};
    if (value.high)
      value.high =
          std::max(value.estimate,
                   *value.high * (budget_.statistic == Statistic::max ? batch : 1 / (1 - budget_.fraction)));
    set(value, {"budget_of_batches"});
    result_.needs_single_calls = true;
  }

  // FROZEN, for FormerRules::budgets_of_typical_process.
  void estimate_as_in_first_edition() {
    if (budget_.statistic == Statistic::max) return set(largest(), {"budget_of_longest"});
    if (log_.timing != Timing::process) return set(over_processes(0.5), {"budget_of_typical_process"});
    if (budget_.statistic != Statistic::mean)
      return set(over_processes(budget_.fraction), percentile(budget_.fraction));
    const auto [centre, clip] = stats::clipped_centre(values_, std::max(budget_.limit, 1.0) / 5, errors_);
    set(centre, {"budget_of_clipped_mean", {{"clip_ns", clip}}});
  }

  const ExperimentLog& log_;
  const Edition& edition_;
  const Budget& budget_;
  BudgetResult& result_;
  Arm arm_;
  std::vector<const Process*> processes_;
  stats::Values values_;
  stats::ErrorRates errors_;
};

Verdict assess_budget(const Budget& budget, const Estimate& value) {
  const auto worst = budget.is_minimum ? value.low : value.high;
  const auto best = budget.is_minimum ? value.high : value.low;
  if (best && !budget.allows(*best)) return Verdict::regression;
  return worst && budget.allows(*worst) ? Verdict::pass : Verdict::inconclusive;
}

}  // namespace

std::vector<BudgetResult> assess_budgets(const Observations& observations, const Edition& edition) {
  const ExperimentLog* log = observations.experiment();
  std::vector<BudgetResult> results;
  for (const Budget& budget : observations.plan.budgets) {
    BudgetResult result{budget.text, budget.limit, budget.metric.unit, std::nullopt, {"budget_unmeasured"}};
    if (log != nullptr) BudgetEstimator(observations, edition, budget, result).estimate();
    if (result.value && ran_as_written(*log, edition))
      result.assessment = assess_budget(budget, *result.value);
    result.needs_single_calls &= result.assessment == Verdict::inconclusive;
    results.push_back(std::move(result));
  }
  return results;
}

bool compares_heap(const Observations& observations) {
  return observations.comparison && observations.plan.metric.needs_heap_profile();
}

}  // namespace assay
