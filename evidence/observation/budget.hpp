#pragma once

#include "evidence/observation/metric.hpp"

namespace assay {

// An absolute limit on a statistic of the time per call ("p99<20ms") or on a metric ("peak_rss<200MiB").
struct Budget {
  enum class Statistic { of_metric, quantile, mean, max };

  std::string text;  // as written, and as stored
  Statistic statistic = Statistic::of_metric;
  double fraction = 0.5;  // of a quantile
  Metric metric;
  bool is_minimum = false;  // written with > or >=
  bool is_strict = false;   // written without =
  double limit = 0;

  bool allows(double value) const;
};

// Throws Error that shows how budgets are written. The plan's metric, `compared`, supplies the regex of a
// budget on `output`.
Budget parse_budget(std::string_view text, const Metric& compared);

}  // namespace assay
