#include "evidence/sections/timeline/timeline_summary.hpp"

#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/observation/phases.hpp"
#include "evidence/observation/series_metric.hpp"
#include "evidence/sections/timeline/durations.hpp"
#include "evidence/stats/descriptive.hpp"

namespace assay {
namespace {

void require_of_timeline(bool holds, std::string_view field, std::string_view rule) {
  if (!holds) throw Error("the timeline's {} {}", field, rule);
}

bool all_within(const std::vector<std::int64_t>& values, std::int64_t least, std::int64_t most) {
  return std::all_of(values.begin(), values.end(),
                     [&](auto value) { return value >= least && value <= most; });
}

void check_series(const DurationSeries& series, const std::string& field) {
  constexpr std::int64_t kMaxCount = std::int64_t{1} << 40;
  constexpr std::size_t kMaxValues = std::size_t{1} << 16;
  const auto& values = series.values_ns;
  require_of_timeline(!values.empty() && values.size() <= kMaxValues && values.size() == series.counts.size(),
                      field, "needs a count for each value");
  require_of_timeline(all_within(series.counts, 1, kMaxCount), field, "has a count out of range");
  require_of_timeline(std::is_sorted(values.begin(), values.end()) && series.min_ns <= series.max_ns, field,
                      "is not in rising order");
}

void check_detail(const TimelineDetail& detail, std::int64_t series) {
  const auto is_lane = [&](int lane) { return lane >= 0 && lane < std::ssize(detail.lanes); };
  for (const TimelineLane& lane : detail.lanes) {
    const std::size_t zones = lane.zone_series.size();
    require_of_timeline(lane.zone_start_ns.size() == zones && lane.zone_duration_ns.size() == zones,
                        "detail.lanes", "have columns of different lengths");
    require_of_timeline(all_within(lane.zone_series, 0, series - 1), "detail.lanes", "name a missing series");
    require_of_timeline(all_within(lane.zone_start_ns, 0, detail.duration_ns) &&
                            all_within(lane.zone_duration_ns, 0, detail.duration_ns),
                        "detail.lanes", "have a zone outside the duration");
  }
  for (const TimelineMark& mark : detail.marks) {
    require_of_timeline(is_lane(mark.lane), "detail.marks", "name a missing lane");
  }
  for (const TimelineEvent& event : detail.events) {
    const auto& at = event.boundaries_ns;
    require_of_timeline(is_lane(event.lane), "detail.events", "name a missing lane");
    require_of_timeline(at.size() == kEventBoundaries && std::is_sorted(at.begin(), at.end()) &&
                            all_within(at, 0, detail.duration_ns),
                        "detail.events", "need five boundaries in order, within the duration");
  }
}

SeriesSummary summarise_series(const DurationSeries& series) {
  SeriesSummary summary{series_metric_name(series.kind, series.name), series.kind, series.name};
  summary.n = series_count(series);
  summary.total_ns = series.total_ns;
  summary.mean_ns = series.total_ns / summary.n;
  summary.min_ns = series.min_ns;
  summary.median_ns = series_quantile(series, 0.5);
  summary.p90_ns = series_quantile(series, 0.9);
  summary.p95_ns = series_quantile(series, 0.95);
  summary.p99_ns = series_quantile(series, 0.99);
  summary.max_ns = series.max_ns;
  summary.rounded = series.rounded;
  return summary;
}

// By run, then as phases.hpp lists them.
std::pair<std::string_view, std::ptrdiff_t> place_of_phase(std::string_view name) {
  const std::size_t start = name.rfind('.') + 1;
  const std::string_view own = name.substr(start);
  const auto timed = std::find_if(kEventPhases.begin(), kEventPhases.end(),
                                  [&](const EventPhase& phase) { return phase.name == own; });
  return {name.substr(0, start), timed - kEventPhases.begin()};
}

bool is_listed_before(const SeriesSummary& a, const SeriesSummary& b) {
  if (a.kind != b.kind) return a.kind < b.kind;
  if (a.kind == SeriesKind::phase) return place_of_phase(a.name) < place_of_phase(b.name);
  return a.kind == SeriesKind::zone && a.total_ns > b.total_ns;
}

std::optional<double> median_kb(const std::vector<std::int64_t>& sizes) {
  return sizes.empty() ? std::nullopt : std::optional(stats::median({sizes.begin(), sizes.end()}));
}

}  // namespace

void check_timeline(const TimelineLog& log) {
  for (std::size_t i = 0; i < log.series.size(); ++i)
    check_series(log.series[i], fmt::format("series[{}]", i));
  check_detail(log.detail, std::ssize(log.series));
}

TimelineSummary summarise_timeline(const TimelineLog& log) {
  check_timeline(log);
  TimelineSummary summary{static_cast<const TimelineCounts&>(log)};
  summary.peak_rss_kb = median_kb(log.peak_rss_kb);
  summary.rss_change_kb = median_kb(log.rss_change_kb);
  for (const DurationSeries& series : log.series) summary.series.push_back(summarise_series(series));
  std::stable_sort(summary.series.begin(), summary.series.end(), is_listed_before);
  summary.runs = log.detail.runs;
  return summary;
}

}  // namespace assay
