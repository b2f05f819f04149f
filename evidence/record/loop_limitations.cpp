#include "evidence/record/loop_limitations.hpp"

#include <cmath>

#include "evidence/gate/arm_summary.hpp"
#include "evidence/gate/assessment.hpp"
#include "evidence/gate/loop_check.hpp"
#include "evidence/gate/measure.hpp"

namespace assay {
namespace {

bool differ_by(double one, double other, double fraction) {
  return one > other * (1 + fraction) || other > one * (1 + fraction);
}

// Over the arm's usable processes, checks included, that have the figure.
std::optional<double> typical_in_log(const ExperimentLog& log, Arm arm, auto figure_of,
                                     double quantile = 0.5) {
  stats::Values values;
  const auto add = [&](const std::vector<Pair>& pairs) {
    for (const Pair& pair : pairs) {
      if (!is_usable(pair[arm])) continue;
      if (const std::optional<double> figure = figure_of(*pair[arm])) values.push_back(*figure);
    }
  };
  add(log.pairs);
  if (log.unbroken_checks) add(*log.unbroken_checks);
  return values.empty() ? std::nullopt : std::optional(stats::quantile_in_place(values, quantile));
}

std::optional<Limitation> unchecked_restarts(const Observations& observations, const Edition& edition,
                                             const Experiment& experiment) {
  const LoopCheck check = check_loops(observations, edition, experiment);
  const bool has_no_verdict =
      observations.comparison && experiment.ratio && experiment.assessment == Verdict::inconclusive;
  if (check.backs(has_no_verdict ? verdict_of_interval(experiment, edition) : Verdict::inconclusive))
    return {};
  return Limitation("restarted_loops", check.figures);
}

std::optional<Limitation> abandoned_restarts(const ExperimentLog& log) {
  if (!log.abandoned_restarts) return {};
  return Limitation("calls_differ", {{"restarted_ns", log.abandoned_restarts->restarted_ns},
                                     {"unbroken_ns", log.abandoned_restarts->unbroken_ns}});
}

std::optional<Limitation> library_time_differs(const Observations& observations, const Edition& edition,
                                               const std::optional<ArmSummary>& arm) {
  const auto library_ns = typical_in_log(*observations.experiment(), observations.main_arm(),
                                         [](const Process& process) { return process.library_ns; });
  if (!library_ns || !arm || !arm->per_call ||
      !differ_by(*library_ns, arm->per_call->median_ns, edition.loops.notable_time_difference))
    return {};
  return Limitation("library_time_differs",
                    {{"library_ns", library_ns}, {"median_ns", arm->per_call->median_ns}});
}

std::optional<Limitation> slow_first_call(const Observations& observations, const Edition& edition) {
  constexpr double kTimesTheOthers = 10;
  const ExperimentLog& log = *observations.experiment();
  const auto first_ns = [&](Arm arm) {
    return typical_in_log(log, arm, [](const Process& process) { return process.first_call_ns; });
  };
  const auto main_ns = first_ns(observations.main_arm());
  const auto baseline_ns = observations.comparison ? first_ns(Arm::reference) : std::nullopt;
  const auto call_ns = typical_in_log(log, observations.main_arm(), [](const Process& process) {
    return metric_value(process, wall_time_metric(), Pairing::alternate);
  });
  if (!main_ns || !call_ns) return {};
  const double longest_ns = std::max(*main_ns, baseline_ns.value_or(0));
  if (longest_ns < edition.loops.notable_first_call_ns || longest_ns < kTimesTheOthers * *call_ns) return {};
  return Limitation("slow_first_call",
                    {{"first_ns", main_ns}, {"baseline_ns", baseline_ns}, {"call_ns", call_ns}});
}

// The first calls' quartiles that favour the candidate keep a long, noisy first call from forbidding a pass.
std::optional<Limitation> first_call_slower(const Observations& observations, const Edition& edition,
                                            const Experiment& experiment) {
  if (!observations.comparison || !observations.plan.metric.is_time() ||
      experiment.assessment != Verdict::pass)
    return {};
  const auto first_ns = [&](Arm arm, double quantile) {
    return typical_in_log(
        *observations.comparison, arm, [](const Process& process) { return process.first_call_ns; },
        quantile);
  };
  const auto baseline_ns = first_ns(Arm::reference, 0.75);
  const auto candidate_ns = first_ns(Arm::subject, 0.25);
  if (!baseline_ns || !candidate_ns || *candidate_ns - *baseline_ns < edition.loops.notable_first_call_ns)
    return {};
  const auto call_ns = typical_in_log(*observations.comparison, Arm::reference, [](const Process& process) {
    return metric_value(process, wall_time_metric(), Pairing::alternate);
  });
  const Worsening worsening = worsening_of(experiment);
  const double later_ns = std::max(edition.loops.life_of_callable_ns, call_ns.value_or(0));
  const double ratio = (*candidate_ns + later_ns * worsening.value.estimate) / (*baseline_ns + later_ns);
  if (ratio <= worsening.limit) return {};
  return Limitation("first_call_slower",
                    {{"first_ns", candidate_ns}, {"baseline_ns", baseline_ns}, {"ratio", ratio}});
}

std::optional<Limitation> budgets_without_single_calls(const Record& record) {
  std::vector<std::string> budgets;
  for (const BudgetResult& budget : record.budgets) {
    if (budget.needs_single_calls) budgets.push_back(budget.budget);
  }
  if (budgets.empty()) return {};
  return Limitation("budget_needs_single_calls", {{"budgets", budgets}});
}

}  // namespace

void add_loop_limitations(const Observations& observations, const Edition& edition, const Record& record,
                          Limitations& limitations) {
  if (record.experiment() == nullptr || record.failure) return;
  const ExperimentLog& log = *observations.experiment();
  const bool has_times = !ran_under_valgrind(log);
  for (const auto& found :
       {unchecked_restarts(observations, edition, *record.experiment()), budgets_without_single_calls(record),
        first_call_slower(observations, edition, *record.experiment()), abandoned_restarts(log),
        has_times ? slow_first_call(observations, edition) : std::nullopt,
        library_time_differs(observations, edition, record.main_arm())}) {
    if (found) limitations.push_back(*found);
  }
  if (observations.workload.kind == WorkloadKind::catch2 && log.timing == Timing::library)
    limitations.push_back(Limitation("catch2_without_hooks"));
  if (log.manually_timed == true) limitations.push_back(Limitation("manual_time"));
  if (log.address_randomisation == false) limitations.push_back(Limitation("fixed_addresses"));
}

}  // namespace assay
