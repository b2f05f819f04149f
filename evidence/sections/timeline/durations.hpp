#pragma once

#include <limits>
#include <unordered_map>

#include "evidence/observation/series_metric.hpp"
#include "evidence/observation/timeline.hpp"

namespace assay {

// Any number of durations in bounded memory. They are kept exactly until too many differ; from then on each
// is rounded to ten significant bits, which is 0.1% at most. The sum and the extremes stay exact.
class DurationTally {
 public:
  static constexpr std::size_t kMaxExactValues = 4096;

  void add(std::int64_t duration_ns);  // not negative
  void merge(const DurationTally& other);
  bool empty() const { return counts_.empty(); }

  DurationSeries to_series(SeriesKind kind, std::string name) const;

 private:
  void count(std::int64_t duration_ns, std::int64_t times);
  void round_all();

  std::unordered_map<std::int64_t, std::int64_t> counts_;
  bool is_rounded_ = false;
  double total_ns_ = 0;
  std::int64_t min_ns_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t max_ns_ = 0;
};

// Each of these needs a series with at least one duration.

std::int64_t series_count(const DurationSeries& series);

// Interpolates linearly between order statistics, like every other percentile in a record.
double series_quantile(const DurationSeries& series, double fraction);

// The figure that `metric` asks for.
double series_value(const DurationSeries& series, const SeriesMetric& metric);

}  // namespace assay
