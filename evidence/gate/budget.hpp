#pragma once

#include "evidence/gate/edition.hpp"
#include "evidence/gate/experiment.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

// One result for each of the plan's budgets, in their order.
std::vector<BudgetResult> assess_budgets(const Observations& observations, const Edition& edition);

// Whether both arms of a comparison ran under the heap profiler, so that their times say little.
bool compares_heap(const Observations& observations);

}  // namespace assay
