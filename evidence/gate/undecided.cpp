#include "evidence/gate/undecided.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/gate/assessment.hpp"
#include "evidence/gate/budget.hpp"

namespace assay {
namespace {

constexpr double kWorryingSlowdown = 0.10;

bool comparison_worries(const Observations& observations, const Edition& edition,
                        const Experiment& comparison) {
  if (comparison.assessment != Verdict::inconclusive) return false;
  if (!comparison.ratio || validity_problem(observations, edition, comparison.pairing)) return true;
  const Worsening worsening = worsening_of(comparison);
  const double worrying = worsening.none * (1 + kWorryingSlowdown);
  if (worsening.of_totals > std::max(worrying, worsening.limit)) return true;
  return worsening.value.estimate > worsening.limit && !worsening.value.below(worrying);
}

bool budget_worries(const BudgetResult& result, const Budget& budget) {
  if (result.assessment != Verdict::inconclusive) return false;
  if (!result.value) return true;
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
