#include "evidence/import/marks_results.hpp"

#include "evidence/base/files.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"
#include "evidence/sections/timeline/durations.hpp"
#include "evidence/sections/timeline/marks_csv.hpp"

namespace assay {

std::optional<ResultsFile> marks_results_file(const std::string& name, std::string_view bytes) {
  if (trim(bytes).starts_with('{') || !is_marks_csv(bytes)) return std::nullopt;
  const RepetitionTimeline timeline = read_marks_csv(bytes, name);
  TimelinePool pool;
  pool.add(timeline);

  ImportedCase imported{.name = fs::path(name).stem(), .samples = {{.wall_ns = timeline.duration_ns()}}};
  imported.results.file = {fs::path(name).filename(), sha256(bytes), std::ssize(bytes)};
  imported.timeline = pool.log();
  return ResultsFile{.tool = ImportedTool::marks, .cases = {std::move(imported)}};
}

void add_timeline_values(const TimelineLog& timeline, const Plan& plan, Process& sample) {
  for (const SeriesMetric& metric : plan.series_metrics()) {
    if (timeline.dropped > 0) return;
    for (const DurationSeries& series : timeline.series) {
      const bool is_named = series.kind == metric.kind && series.name == metric.name;
      if (is_named) sample.values[metric.text] = series_value(series, metric);
    }
  }
}

}  // namespace assay
