#include "evidence/sections/timeline/repetition.hpp"

#include <tuple>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

// What a browser draws without delay, in a file of a few megabytes.
constexpr std::size_t kMaxDrawnZones = 50'000;
constexpr std::size_t kMaxDrawnEvents = 5'000;
constexpr std::size_t kMaxDrawnMarks = 10'000;
constexpr std::size_t kMaxRuns = 100;
constexpr std::size_t kMaxTextLength = 1000;

std::string storable(std::string_view text) { return abbreviate(valid_utf8(text), kMaxTextLength); }

std::optional<std::string> unless_empty(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(storable(text));
}

}  // namespace

RepetitionTimeline::RepetitionTimeline(const std::vector<SeriesMetric>& metrics, bool with_detail)
    : zones_(with_detail ? kMaxDrawnZones : 0),
      events_(with_detail ? kMaxDrawnEvents : 0),
      marks_(with_detail ? kMaxDrawnMarks : 0),
      memory_(with_detail ? kMaxDrawnMarks : 0) {
  counts_.processes = 1;
  for (const SeriesMetric& metric : metrics) series_.index_of(metric.kind, metric.name, true);
}

// Within this range no difference overflows.
void RepetitionTimeline::see_time(std::int64_t time_ns) {
  constexpr std::int64_t kLimit = std::int64_t{1} << 62;
  if (time_ns <= -kLimit || time_ns >= kLimit) throw Error("the time {} ns is out of range", time_ns);
  first_ns_ = std::min(first_ns_, time_ns);
  last_ns_ = std::max(last_ns_, time_ns);
}

int RepetitionTimeline::zone_series(std::string_view name) {
  return series_.index_of(SeriesKind::zone, storable(name));
}

void RepetitionTimeline::add_zone(const SeenZone& zone) {
  see_time(zone.start_ns);
  see_time(zone.end_ns);
  if (zone.length() < 0) throw Error("a zone ends before it starts");
  ++counts_.zones;
  series_.add(zone.series, zone.length());
  if (zone.series != SeriesTable::kUnlisted) zones_.offer(zone);
}

void RepetitionTimeline::add_mark(SeenMark mark) {
  see_time(mark.time_ns);
  const auto [previous, is_first] = last_mark_ns_.emplace(mark.thread, mark.time_ns);
  if (mark.time_ns < previous->second) throw Error("a mark is earlier than the one before it");
  if (!is_first) {
    series_.add(series_.index_of(SeriesKind::mark, storable(mark.name)), mark.time_ns - previous->second);
  }
  previous->second = mark.time_ns;
  ++counts_.marks;
  marks_.offer(std::move(mark));
}

void RepetitionTimeline::add_event(SeenEvent event) {
  const auto& at = event.boundaries_ns;
  for (const std::int64_t time_ns : at) see_time(time_ns);
  const bool has_negative = std::any_of(event.cpu_ns.begin(), event.cpu_ns.end(),
                                        [](const auto& time) { return time.value_or(0) < 0; });
  if (has_negative || !std::is_sorted(at.begin(), at.end())) throw Error("event {} runs backwards", event.id);

  const std::string prefix = event.run.empty() ? "" : storable(event.run) + ".";
  const auto add_phase = [&](std::string_view name, std::int64_t duration_ns) {
    series_.add(series_.index_of(SeriesKind::phase, std::string(prefix).append(name)), duration_ns);
  };
  for (const EventPhase& phase : kEventPhases) add_phase(phase.name, at[phase.to] - at[phase.from]);
  for (std::size_t i = 0; i < kCpuClockPhases.size(); ++i) {
    if (const auto time_ns = event.cpu_ns[i]) add_phase(kCpuClockPhases[i], *time_ns);
  }
  for (const auto& [name, count] : event.counts) counts_.event_counts[prefix + name] += count;
  ++counts_.events;
  events_.offer(std::move(event));
}

void RepetitionTimeline::add_memory(const MemoryReading& reading) {
  constexpr std::int64_t kLimitKb = std::int64_t{1} << 48;
  see_time(reading.time_ns);
  if (std::min(reading.vm_kb, reading.rss_kb) < 0 || std::max(reading.vm_kb, reading.rss_kb) > kLimitKb) {
    throw Error("vm_kb {} and rss_kb {} are not both sizes of memory", reading.vm_kb, reading.rss_kb);
  }
  const auto [entry, is_first] =
      memory_by_process_.emplace(reading.process, MemoryCourse{reading, reading, reading});
  MemoryCourse& course = entry->second;
  course.has_two = !is_first;
  if (reading.time_ns < course.first.time_ns) course.first = reading;
  if (reading.time_ns >= course.last.time_ns) course.last = reading;
  if (reading.rss_kb > course.peak.rss_kb) course.peak = reading;
  memory_.offer(reading);
}

void RepetitionTimeline::add_run(EventsManifest manifest) {
  counts_.abandoned_events += manifest.abandoned_count;
  if (runs_.size() < kMaxRuns) runs_.push_back(std::move(manifest));
}

void RepetitionTimeline::name_thread(ThreadKey thread, std::string_view tag) {
  thread_names_[thread] = tag.substr(0, tag.find_last_not_of(" :/._-") + 1);
}

std::optional<std::int64_t> RepetitionTimeline::peak_rss_kb() const {
  std::optional<std::int64_t> peak;
  for (const auto& [process, course] : memory_by_process_)
    peak = std::max(peak.value_or(0), course.peak.rss_kb);
  return peak;
}

std::optional<std::int64_t> RepetitionTimeline::rss_change_kb() const {
  std::optional<std::int64_t> change;
  for (const auto& [process, course] : memory_by_process_) {
    if (course.has_two) change = change.value_or(0) + course.last.rss_kb - course.first.rss_kb;
  }
  return change;
}

std::optional<double> RepetitionTimeline::value_of(const SeriesMetric& metric) const {
  if (counts_.unfinished > 0 || (counts_.dropped > 0 && metric.kind == SeriesKind::zone)) return std::nullopt;
  const auto series = series_.find(metric.kind, metric.name);
  return series ? std::optional(series_value(*series, metric)) : std::nullopt;
}

// Thinning may have taken out the readings that matter most.
std::vector<MemoryReading> RepetitionTimeline::memory_detail() const {
  std::vector<MemoryReading> readings = memory_.items();
  for (const auto& [process, course] : memory_by_process_) {
    readings.insert(readings.end(), {course.first, course.peak, course.last});
  }
  const auto key = [](const MemoryReading& r) { return std::tuple(r.process, r.time_ns, r.rss_kb, r.vm_kb); };
  std::sort(readings.begin(), readings.end(), [&](const auto& a, const auto& b) { return key(a) < key(b); });
  const auto is_same = [&](const auto& a, const auto& b) { return key(a) == key(b); };
  readings.erase(std::unique(readings.begin(), readings.end(), is_same), readings.end());
  for (MemoryReading& reading : readings) reading.time_ns -= first_ns_;
  return readings;
}

TimelineDetail RepetitionTimeline::detail(const std::vector<int>& series_indices) const {
  std::vector<SeenZone> zones = zones_.items();
  std::vector<SeenMark> marks = marks_.items();
  std::vector<SeenEvent> events = events_.items();
  std::sort(zones.begin(), zones.end(), [](const SeenZone& a, const SeenZone& b) {
    return std::tuple(a.start_ns, b.end_ns, b.series) < std::tuple(b.start_ns, a.end_ns, a.series);
  });
  std::stable_sort(marks.begin(), marks.end(),
                   [](const auto& a, const auto& b) { return a.time_ns < b.time_ns; });
  std::sort(events.begin(), events.end(), [](const SeenEvent& a, const SeenEvent& b) {
    return std::tie(a.boundaries_ns, a.id) < std::tie(b.boundaries_ns, b.id);
  });

  TimelineDetail detail{duration_ns()};
  std::map<ThreadKey, int> lanes;
  for (const SeenZone& zone : zones) lanes[zone.thread];
  for (const SeenMark& mark : marks) lanes[mark.thread];
  for (const SeenEvent& event : events) lanes[event.thread];
  for (auto& [thread, lane] : lanes) {
    lane = static_cast<int>(detail.lanes.size());
    const auto name = thread_names_.find(thread);
    detail.lanes.push_back({thread.process, thread.thread,
                            name == thread_names_.end() ? std::nullopt : unless_empty(name->second)});
  }

  for (const SeenZone& zone : zones) {
    TimelineLane& lane = detail.lanes[lanes[zone.thread]];
    lane.zone_series.push_back(series_indices[zone.series]);
    lane.zone_start_ns.push_back(zone.start_ns - first_ns_);
    lane.zone_duration_ns.push_back(zone.length());
  }
  for (const SeenMark& mark : marks) {
    detail.marks.push_back({lanes[mark.thread], mark.time_ns - first_ns_, storable(mark.tag + mark.name),
                            unless_empty(mark.annotation)});
  }
  for (SeenEvent& event : events) {
    for (std::int64_t& time_ns : event.boundaries_ns) time_ns -= first_ns_;
    detail.events.push_back({lanes[event.thread],
                             unless_empty(event.run),
                             std::to_string(event.id),
                             {event.boundaries_ns.begin(), event.boundaries_ns.end()},
                             std::move(event.counts)});
  }
  detail.omitted = counts_.zones + counts_.marks + counts_.events - std::ssize(zones) - std::ssize(marks) -
                   std::ssize(events);
  detail.memory = memory_detail();
  detail.runs = runs_;
  return detail;
}

void TimelinePool::add(const RepetitionTimeline& repetition) {
  const std::vector<int> indices = series_.merge(repetition.series());
  if (empty()) log_.detail = repetition.detail(indices);
  const TimelineCounts& counts = repetition.counts();
  for (const auto sum :
       {&TimelineCounts::processes, &TimelineCounts::marks, &TimelineCounts::zones, &TimelineCounts::events,
        &TimelineCounts::abandoned_events, &TimelineCounts::dropped, &TimelineCounts::unfinished}) {
    log_.*sum += counts.*sum;
  }
  if (!log_.problem) log_.problem = counts.problem;
  log_.time_step_ns = std::max(log_.time_step_ns, counts.time_step_ns);
  for (const auto& [name, count] : counts.event_counts) log_.event_counts[name] += count;
  if (const auto peak = repetition.peak_rss_kb()) log_.peak_rss_kb.push_back(*peak);
  if (const auto change = repetition.rss_change_kb()) log_.rss_change_kb.push_back(*change);
}

TimelineLog TimelinePool::log() const {
  TimelineLog log = log_;
  log.series = series_.all();
  log.unlisted = series_.unlisted();
  return log;
}

}  // namespace assay
