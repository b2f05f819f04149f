#include "evidence/report/timeline_sections.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/record/conclusion.hpp"
#include "evidence/report/timeline_text.hpp"
#include "evidence/report/wording.hpp"
#include "evidence/sections/timeline/tracks.hpp"

namespace assay {
namespace {

std::string device_text(const DeviceFacts& device) {
  std::vector<std::string> parts;
  if (device.name) parts.push_back(*device.name);
  if (device.ordinal) parts.push_back(fmt::format("number {}", *device.ordinal));
  if (device.memory_bytes) parts.push_back(format_bytes(*device.memory_bytes));
  if (device.driver_version) parts.push_back("driver " + *device.driver_version);
  if (device.runtime_version) parts.push_back("runtime " + *device.runtime_version);
  return join(parts, ", ");
}

// The members that the view reads.
class LaneDrawing {
 public:
  LaneDrawing(const TimelineLog& log, std::size_t most_spans) : log_(log), tracks_(tracks_of(log)) {
    constexpr std::size_t kMostTracks = 64;
    hidden_tracks_ = tracks_.size() - std::min(tracks_.size(), kMostTracks);
    tracks_.resize(tracks_.size() - hidden_tracks_);
    std::vector<std::int64_t> durations;
    for (const Track& track : tracks_) {
      for (const TrackSpan& span : track.spans) durations.push_back(span.duration_ns);
    }
    if (durations.size() <= most_spans) return;
    std::nth_element(durations.begin(), durations.begin() + most_spans, durations.end(), std::greater<>());
    hidden_up_to_ns_ = durations[most_spans];
  }

  std::string note() const {
    std::string text =
        fmt::format("{}Drag across the lanes to zoom in; point at a span or a mark to read it.",
                    log_.processes > 1 ? "The first repetition. " : "");
    if (hidden_tracks_ == 0 && hidden_up_to_ns_ < 0) return text;
    if (hidden_tracks_ > 0) text += fmt::format(" Left out: {}.", counted(hidden_tracks_, "lane"));
    if (hidden_up_to_ns_ >= 0)
      text += fmt::format(" Left out: spans of up to {}.", format_ns(hidden_up_to_ns_));
    return text + " `assay report --format trace` has them.";
  }

  json::Object members() {
    json::Array lanes;
    for (const Track& track : tracks_) lanes.push_back(lane_of(track));
    return {{"duration", log_.detail.duration_ns},
            {"lanes", std::move(lanes)},
            {"memory", memory()},
            {"names", names_}};
  }

 private:
  std::int64_t index_of(std::string_view name) {
    const auto [entry, is_new] = indices_.emplace(name, names_.size());
    if (is_new) names_.emplace_back(entry->first);
    return entry->second;
  }

  static std::string in_process(int process, const std::string& name) {
    return process == 1 ? name : fmt::format("process {}: {}", process, name);
  }

  json::Value lane_of(const Track& track) {
    json::Array spans;
    int depth = 0;
    for (const TrackSpan& span : track.spans) {
      if (span.duration_ns <= hidden_up_to_ns_) continue;
      depth = std::max(depth, span.depth + 1);
      spans.emplace_back(json::Array{span.start_ns, span.duration_ns, span.depth, index_of(span.name),
                                     index_of(span.category)});
    }
    json::Array marks;
    for (const TimelineMark* mark : track.marks) {
      marks.emplace_back(
          json::Array{mark->time_ns, mark->name + (mark->annotation ? " (" + *mark->annotation + ")" : "")});
    }
    return json::Object{{"name", in_process(track.process, track.name)},
                        {"depth", depth},
                        {"spans", std::move(spans)},
                        {"marks", std::move(marks)}};
  }

  json::Array memory() const {
    constexpr std::size_t kMostProcesses = 8;
    std::map<int, json::Array> readings;
    for (const MemoryReading& reading : log_.detail.memory) {
      readings[reading.process].emplace_back(json::Array{reading.time_ns, reading.rss_kb * 1024.0});
    }
    json::Array courses;
    for (auto& [process, course] : readings) {
      if (courses.size() == kMostProcesses) break;
      courses.emplace_back(
          json::Object{{"name", in_process(process, "resident memory")}, {"readings", std::move(course)}});
    }
    return courses;
  }

  const TimelineLog& log_;
  std::vector<Track> tracks_;
  std::size_t hidden_tracks_ = 0;
  std::int64_t hidden_up_to_ns_ = -1;
  std::map<std::string, std::int64_t> indices_;
  json::Array names_;
};

void add_lanes(CasePage& page, const std::optional<TimelineLog>& log, std::string title) {
  if (!log || (log->detail.lanes.empty() && log->detail.memory.empty())) return;
  // A span takes less room in the page than a frame of a flame graph.
  LaneDrawing drawing(*log, 5 * page.most_flame_nodes);
  page.add("timeline", std::move(title), drawing.note(), drawing.members());
}

Table series_table(const Record& record, SeriesKind kind, std::string title, std::string_view note) {
  Table table{
      std::move(title),
      "",
      {{"Metric", CellStyle::code}, {"Count"}, {"Mean"}, {"Median"}, {"p99"}, {"Longest"}, {"Total"}}};
  if (!record.main().timeline) return table;
  table.note = fmt::format("{} The timeline has {}.", note,
                           describe_timeline(*record.main().timeline, report_wording()));
  if (record.baseline().timeline) table.columns.push_back({"Baseline's mean"});
  for (const SeriesSummary& series : record.main().timeline->series) {
    if (series.kind != kind) continue;
    table.rows.push_back({series.metric, std::to_string(series.n), format_ns(series.mean_ns),
                          format_ns(series.median_ns), format_ns(series.p99_ns), format_ns(series.max_ns),
                          format_ns(series.total_ns)});
    if (!record.baseline().timeline) continue;
    const SeriesSummary* before = find_series(record.baseline().timeline, series.metric);
    table.rows.back().push_back(before != nullptr ? format_ns(before->mean_ns) : "");
  }
  return table;
}

}  // namespace

Table phases_table(const Record& record) {
  return series_table(record, SeriesKind::phase, "Phases of events",
                      "The wait is the queue delay and the device's time.");
}

Table zones_table(const Record& record) {
  return series_table(record, SeriesKind::zone, "Zones", "A zone's time includes the zones inside it.");
}

Table marks_table(const Record& record) {
  return series_table(record, SeriesKind::mark, "Marks", "A mark's time is that since the mark before it.");
}

Table event_runs_table(const Record& record) {
  Table table{
      "Event runs",
      "",
      {{"Run", CellStyle::code}, {"Events"}, {"Device", CellStyle::text}, {"Metadata", CellStyle::code}}};
  if (!record.main().timeline) return table;
  for (const EventsManifest& run : record.main().timeline->runs) {
    std::vector<std::string> keys;
    keys.reserve(run.metadata.size());
    for (const auto& [key, value] : run.metadata) keys.push_back(fmt::format("{}={}", key, value));
    table.rows.push_back({run.name.value_or(std::to_string(table.rows.size() + 1)),
                          std::to_string(run.event_count), device_text(run.device),
                          abbreviate(join(keys, ", "), 300)});
  }
  return table;
}

void add_timeline_lanes(CasePage& page) {
  const Observations& observations = page.evidence.observations;
  add_lanes(page, observations.baseline().timeline, "The baseline's timeline");
  add_lanes(page, observations.main().timeline,
            observations.comparison ? "The candidate's timeline" : "Timeline");
}

}  // namespace assay
