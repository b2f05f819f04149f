#include "evidence/observation/plan.hpp"

#include <algorithm>

namespace assay {

std::vector<Metric> Plan::metrics() const {
  std::vector<Metric> all{metric};
  for (const Budget& budget : budgets) all.push_back(budget.metric);
  return all;
}

std::vector<SeriesMetric> Plan::series_metrics() const {
  std::vector<SeriesMetric> all;
  for (const Metric& each : metrics()) {
    if (each.series) all.push_back(*each.series);
  }
  return all;
}

bool Plan::gates_on(MetricKind kind) const {
  return metric.kind == kind || std::any_of(budgets.begin(), budgets.end(),
                                            [&](const Budget& each) { return each.metric.kind == kind; });
}

Plan::Gates Plan::written_gates() const {
  Gates gates{metric.text, metric.stated_higher_is_better};
  for (const Budget& budget : budgets) gates.budgets.push_back(budget.text);
  return gates;
}

void Plan::parse_gates(const Gates& gates) {
  metric = parse_metric(gates.metric);
  metric.stated_higher_is_better = gates.higher_is_better;
  budgets.clear();
  for (const std::string& text : gates.budgets) budgets.push_back(parse_budget(text, metric));
}

}  // namespace assay
