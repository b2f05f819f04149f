// The lanes and memory of each arm that has them, drawn by assets/timeline_view.js.
#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/report/html/html_sections.hpp"
#include "evidence/sections/timeline/tracks.hpp"

namespace assay {
namespace {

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
    std::string text = fmt::format(
        "{}Drag across the lanes to zoom in. To read a span or a mark, point at it, tap it, or use "
        "the arrow keys.",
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

}  // namespace

void add_timeline_lanes(CasePage& page) {
  const Observations& observations = page.evidence.observations;
  add_lanes(page, observations.baseline().timeline, "The baseline's timeline");
  add_lanes(page, observations.main().timeline,
            observations.comparison ? "The candidate's timeline" : "Timeline");
}

}  // namespace assay
