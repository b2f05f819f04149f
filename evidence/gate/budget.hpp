#pragma once

#include "evidence/gate/metric.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

// An absolute limit on a statistic of the time per call ("p99<20ms") or on a metric ("peak_rss<200MiB").
struct Budget {
  enum class Statistic { of_metric, quantile, mean, max };

  Statistic statistic = Statistic::of_metric;
  double fraction = 0.5;  // of a quantile
  Metric metric;
  bool is_minimum = false;  // written with > or >=
  bool is_strict = false;   // written without =
  double limit = 0;

  bool allows(double value) const;
};

// Throws Error that shows how budgets are written. `plan` supplies the regex of a budget on `output`.
Budget parse_budget(std::string_view text, const Plan& plan);

std::vector<BudgetResult> assess_budgets(const Observations& observations);

// The metric of the plan, then that of each budget.
std::vector<Metric> metrics_of(const Plan& plan);

// Whether the plan's metric or one of its budgets is read from a heap profile.
bool gates_on_heap(const Plan& plan);

// Whether both arms of a comparison ran under the heap profiler, so that their times say little.
bool compares_heap(const Observations& observations);

}  // namespace assay
