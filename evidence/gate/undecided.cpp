#include "evidence/gate/undecided.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/gate/assessment.hpp"
#include "evidence/gate/budget.hpp"
#include "evidence/gate/loop_check.hpp"
#include "evidence/gate/ratio.hpp"
#include "evidence/gate/slow_mode.hpp"
#include "evidence/gate/solo_witness.hpp"

namespace assay {
namespace {

constexpr double kWorryingSlowdown = 0.10;

// Beyond the tolerance by two standard errors of the pairs' plain mean.
bool totals_are_clearly_over(const Observations& observations, const Experiment& comparison) {
  constexpr double kStandardErrors = 2;
  if (comparison.ratio->scale != Scale::ratio || comparison.pairs < 2) return false;
  const stats::Values logs = logs_of_totals(
      paired_values(observations.comparison->pairs, observations.plan.metric, comparison.pairing));
  const double mean = stats::mean(logs);
  double squares = 0;
  for (const double value : logs) squares += (value - mean) * (value - mean);
  const Worsening worsening = worsening_of(comparison);
  return std::log(worsening.of_totals / worsening.limit) >
         kStandardErrors * std::sqrt(squares / (logs.size() - 1) / logs.size());
}

bool comparison_worries(const Observations& observations, const Edition& edition,
                        const Experiment& comparison) {
  if (comparison.assessment != Verdict::inconclusive) return false;
  if (!comparison.ratio || validity_problem(observations, edition, comparison.pairing)) return true;
  if (hear_solo_pairs(observations, edition, comparison.pairing).suggests_slowdown) return true;
  const Worsening worsening = worsening_of(comparison);
  if (totals_are_clearly_over(observations, comparison) ||
      !check_loops(observations, edition, comparison).agrees)
    return true;
  if (!worsening.totals_within_limit() && slow_mode_of_candidate(observations, edition, comparison))
    return true;
  const double worrying = worsening.none * (1 + kWorryingSlowdown);
  if (worsening.of_totals > std::max(worrying, worsening.limit)) return true;
  return worsening.value.estimate > worsening.limit && !worsening.value.below(worrying);
}

bool budget_worries(const BudgetResult& result, const Budget& budget) {
  if (result.assessment != Verdict::inconclusive) return false;
  if (!result.value || result.needs_single_calls) return true;
  if (budget.allows(result.value->estimate)) return false;
  const double margin = std::abs(budget.limit) * kWorryingSlowdown;
  return !(budget.is_minimum ? result.value->above(budget.limit - margin)
                             : result.value->below(budget.limit + margin));
}

}  // namespace

bool is_worrying_undecided(const Observations& observations, const Edition& edition,
                           const Experiment* comparison, const std::vector<BudgetResult>& budgets) {
  for (std::size_t i = 0; i < budgets.size(); ++i) {
    if (budget_worries(budgets[i], observations.plan.budgets.at(i))) return true;
  }
  return comparison != nullptr && comparison_worries(observations, edition, *comparison);
}

}  // namespace assay
