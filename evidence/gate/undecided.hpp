#pragma once

// CTest shows a skipped test as a success and hides its output. An inconclusive gate may be skipped only when
// it gives no cause for worry: its estimate is within the limit, or its interval rules out being 10% worse;
// and neither its totals nor a check say otherwise.

#include "evidence/gate/edition.hpp"
#include "evidence/gate/experiment.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

// `comparison` is null where there is none. `budgets` are the results of the plan's, in their order.
bool is_worrying_undecided(const Observations& observations, const Edition& edition,
                           const Experiment* comparison, const std::vector<BudgetResult>& budgets);

}  // namespace assay
