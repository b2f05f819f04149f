#include "evidence/sections/timeline/tracks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/observation/phases.hpp"
#include "evidence/sections/timeline/timeline_summary.hpp"

namespace assay {
namespace {

// Tracks of one name. Each span, taken in order of start, goes to the first in which it nests or stands free.
class TrackGroup {
 public:
  enum class Nesting { allowed, refused };

  TrackGroup(int process, std::string name, Nesting nesting)
      : process_(process), name_(std::move(name)), nesting_(nesting) {}

  Track& first() {
    if (tracks_.empty()) add_track();
    return tracks_.front();
  }

  Track& place(TrackSpan span) {
    const std::int64_t end_ns = span.start_ns + span.duration_ns;
    for (std::size_t i = 0;; ++i) {
      if (i == tracks_.size()) add_track();
      std::vector<std::int64_t>& open = open_ends_[i];
      while (!open.empty() && open.back() <= span.start_ns) open.pop_back();
      if (!open.empty() && (nesting_ == Nesting::refused || open.back() < end_ns)) continue;
      span.depth = static_cast<int>(open.size());
      open.push_back(end_ns);
      tracks_[i].spans.push_back(std::move(span));
      return tracks_[i];
    }
  }

  void move_to(std::vector<Track>& all) {
    std::move(tracks_.begin(), tracks_.end(), std::back_inserter(all));
  }

 private:
  void add_track() {
    tracks_.push_back(
        {process_, tracks_.empty() ? name_ : fmt::format("{} ({})", name_, tracks_.size() + 1)});
    open_ends_.emplace_back();
  }

  int process_;
  std::string name_;
  Nesting nesting_;
  std::vector<Track> tracks_;
  std::vector<std::vector<std::int64_t>> open_ends_;  // per track, of the spans that are open, innermost last
};

void add_thread_tracks(const TimelineLog& log, std::vector<Track>& tracks) {
  std::vector<TrackGroup> groups;
  for (const TimelineLane& lane : log.detail.lanes) {
    const std::string number = lane.thread == 0 ? "marks" : fmt::format("thread {}", lane.thread);
    TrackGroup& group =
        groups.emplace_back(lane.process, lane.name.value_or(number), TrackGroup::Nesting::allowed);
    for (std::size_t i = 0; i < lane.zone_series.size(); ++i) {
      group.place(
          {log.series[lane.zone_series[i]].name, "zone", lane.zone_start_ns[i], lane.zone_duration_ns[i]});
    }
  }
  for (const TimelineMark& mark : log.detail.marks) groups[mark.lane].first().marks.push_back(&mark);
  for (TrackGroup& group : groups) group.move_to(tracks);
}

TrackSpan span_of(const TimelineEvent& event, const EventPhase& phase) {
  const auto& at = event.boundaries_ns;
  return {std::string(phase.name), phase.name, at[phase.from], at[phase.to] - at[phase.from], 1, &event};
}

// `events` are those of one run, in the order in which they began.
void add_event_tracks(int process, const std::string& prefix, const std::vector<const TimelineEvent*>& events,
                      std::vector<Track>& tracks) {
  TrackGroup in_flight(process, prefix + "events", TrackGroup::Nesting::refused);
  std::vector<TrackSpan> device_spans;
  for (const TimelineEvent* event : events) {
    const auto& at = event->boundaries_ns;
    const std::string name = "event " + event->id;
    Track& track = in_flight.place({name, "event", at.front(), at.back() - at.front(), 0, event});
    for (const EventPhase& phase : kEventPhases) {
      if (phase.is_step()) track.spans.push_back(span_of(*event, phase));
      if (phase.name == "device") device_spans.emplace_back(span_of(*event, phase)).name = name;
    }
  }
  in_flight.move_to(tracks);

  std::stable_sort(device_spans.begin(), device_spans.end(),
                   [](const TrackSpan& a, const TrackSpan& b) { return a.start_ns < b.start_ns; });
  TrackGroup device(process, prefix + "device", TrackGroup::Nesting::refused);
  for (TrackSpan& span : device_spans) device.place(std::move(span));
  device.move_to(tracks);
}

}  // namespace

std::vector<Track> tracks_of(const TimelineLog& log) {
  check_timeline(log);
  std::vector<Track> tracks;
  add_thread_tracks(log, tracks);
  std::map<std::pair<int, std::string>, std::vector<const TimelineEvent*>> runs;
  for (const TimelineEvent& event : log.detail.events) {
    runs[{log.detail.lanes[event.lane].process, event.run ? *event.run + " " : ""}].push_back(&event);
  }
  for (const auto& [run, events] : runs) add_event_tracks(run.first, run.second, events, tracks);
  std::stable_sort(tracks.begin(), tracks.end(),
                   [](const Track& a, const Track& b) { return a.process < b.process; });
  return tracks;
}

}  // namespace assay
