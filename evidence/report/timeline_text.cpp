#include "evidence/report/timeline_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/record/conclusion.hpp"
#include "evidence/report/wording.hpp"

namespace assay {
namespace {

// The first of each kind, then the second of each, and so on; in their own order.
std::vector<const SeriesSummary*> series_to_show(const TimelineSummary& timeline, std::size_t most) {
  std::map<SeriesKind, int> seen;
  std::vector<std::pair<int, const SeriesSummary*>> ranked;
  ranked.reserve(timeline.series.size());
  for (const SeriesSummary& series : timeline.series) {
    // Marks get every other turn, since they say the least.
    ranked.emplace_back(++seen[series.kind] * (series.kind == SeriesKind::mark ? 2 : 1), &series);
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<const SeriesSummary*> shown(std::min(most, ranked.size()));
  for (std::size_t i = 0; i < shown.size(); ++i) shown[i] = ranked[i].second;
  std::sort(shown.begin(), shown.end());
  return shown;
}

}  // namespace

const SeriesSummary* find_series(const std::optional<TimelineSummary>& timeline, const std::string& metric) {
  if (!timeline) return nullptr;
  const auto found = std::find_if(timeline->series.begin(), timeline->series.end(),
                                  [&](const SeriesSummary& series) { return series.metric == metric; });
  return found == timeline->series.end() ? nullptr : &*found;
}

std::vector<std::string> timeline_lines(const TimelineSummary& timeline,
                                        const std::optional<TimelineSummary>& baseline, std::size_t most) {
  constexpr std::string_view kRow = "{:>9} {:>9} {:>9} {:>9}  {}";
  std::vector<std::string> lines{describe_timeline(timeline, report_wording())};
  const auto shown = series_to_show(timeline, most);
  if (shown.empty()) return lines;
  const std::size_t hidden = timeline.series.size() - shown.size();
  lines.push_back(fmt::format(kRow, baseline ? "mean was" : "count", "mean", "median", "p99",
                              hidden == 0 ? "" : fmt::format("(and {} more in `assay report`)", hidden)));
  lines.back().erase(lines.back().find_last_not_of(' ') + 1);
  for (const SeriesSummary* series : shown) {
    const SeriesSummary* before = find_series(baseline, series->metric);
    const std::string first = !baseline ? std::to_string(series->n)
                              : before  ? format_ns(before->mean_ns)
                                        : "";
    lines.push_back(fmt::format(kRow, first, format_ns(series->mean_ns), format_ns(series->median_ns),
                                format_ns(series->p99_ns), abbreviate(series->metric, 44)));
  }
  return lines;
}

}  // namespace assay
