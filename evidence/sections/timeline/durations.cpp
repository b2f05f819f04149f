#include "evidence/sections/timeline/durations.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace assay {
namespace {

// The middle of the range of values that share their first ten bits. Rounding twice changes nothing.
std::int64_t round_duration(std::int64_t duration_ns) {
  constexpr int kSignificantBits = 10;
  const int spare = static_cast<int>(std::bit_width<std::uint64_t>(duration_ns)) - kSignificantBits;
  if (spare <= 0) return duration_ns;
  return (duration_ns >> spare << spare) | std::int64_t{1} << (spare - 1);
}

// The duration that has `rank` shorter ones, or equal ones, before it.
double duration_at_rank(const DurationSeries& series, std::int64_t rank) {
  std::size_t index = 0;
  while (index + 1 < series.counts.size() && rank >= series.counts[index]) rank -= series.counts[index++];
  return std::clamp(series.values_ns[index], series.min_ns, series.max_ns);
}

}  // namespace

void DurationTally::add(std::int64_t duration_ns) {
  total_ns_ += duration_ns;
  min_ns_ = std::min(min_ns_, duration_ns);
  max_ns_ = std::max(max_ns_, duration_ns);
  count(duration_ns, 1);
}

void DurationTally::merge(const DurationTally& other) {
  total_ns_ += other.total_ns_;
  min_ns_ = std::min(min_ns_, other.min_ns_);
  max_ns_ = std::max(max_ns_, other.max_ns_);
  if (other.is_rounded_ && !is_rounded_) round_all();
  for (const auto& [duration_ns, times] : other.counts_) count(duration_ns, times);
}

void DurationTally::count(std::int64_t duration_ns, std::int64_t times) {
  counts_[is_rounded_ ? round_duration(duration_ns) : duration_ns] += times;
  if (!is_rounded_ && counts_.size() > kMaxExactValues) round_all();
}

void DurationTally::round_all() {
  is_rounded_ = true;
  const auto exact = std::exchange(counts_, {});
  for (const auto& [duration_ns, times] : exact) counts_[round_duration(duration_ns)] += times;
}

DurationSeries DurationTally::to_series(SeriesKind kind, std::string name) const {
  std::vector<std::pair<std::int64_t, std::int64_t>> sorted(counts_.begin(), counts_.end());
  std::sort(sorted.begin(), sorted.end());
  DurationSeries series{kind, std::move(name), total_ns_, min_ns_, max_ns_, is_rounded_};
  for (const auto& [duration_ns, times] : sorted) {
    series.values_ns.push_back(duration_ns);
    series.counts.push_back(times);
  }
  return series;
}

std::int64_t series_count(const DurationSeries& series) {
  return std::accumulate(series.counts.begin(), series.counts.end(), std::int64_t{0});
}

double series_quantile(const DurationSeries& series, double fraction) {
  const double position = fraction * (series_count(series) - 1);
  const auto rank = static_cast<std::int64_t>(position);
  const double below = duration_at_rank(series, rank);
  return below + (position - std::floor(position)) * (duration_at_rank(series, rank + 1) - below);
}

double series_value(const DurationSeries& series, const SeriesMetric& metric) {
  using Statistic = SeriesMetric::Statistic;
  switch (metric.statistic) {
    case Statistic::quantile:
      return series_quantile(series, metric.fraction);
    case Statistic::min:
      return series.min_ns;
    case Statistic::max:
      return series.max_ns;
    case Statistic::total:
      return series.total_ns;
    default:
      return series.total_ns / series_count(series);
  }
}

}  // namespace assay
