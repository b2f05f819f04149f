#pragma once

#include "evidence/observation/timeline.hpp"

namespace assay {

// One figure per process from a series: "zone:solve" is the mean, and "phase:device:p99" a percentile.
struct SeriesMetric {
  enum class Statistic { mean, quantile, min, max, total };

  std::string text;  // as written, which is also its key in `Process::values`
  SeriesKind kind = SeriesKind::zone;
  std::string name;
  Statistic statistic = Statistic::mean;
  double fraction = 0.5;  // of a quantile
};

constexpr auto names_of(SeriesMetric::Statistic) {
  return enum_names("mean", "quantile", "min", "max", "total");
}

// Absent if `text` is a metric of another family. Throws Error for an unknown phase or a bad percentile.
std::optional<SeriesMetric> parse_series_metric(std::string_view text);

// The metric for the series' mean.
std::string series_metric_name(SeriesKind kind, std::string_view name);

}  // namespace assay
