// The Trace Event Format that Perfetto and chrome://tracing open. Each process of each arm of each case is a
// process of the trace, and each track (tracks.hpp) a thread.

#include <ostream>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/report/report.hpp"
#include "evidence/sections/timeline/tracks.hpp"

namespace assay {
namespace {

double trace_microseconds(std::int64_t nanoseconds) { return nanoseconds / 1e3; }

// A list of key=value becomes arguments that a viewer can search; any other text stays whole.
json::Object annotation_arguments(const std::string& annotation) {
  std::map<std::string, std::string> pairs;
  for (const std::string& pair : split(annotation, ',')) {
    const std::size_t sign = pair.find('=');
    if (sign == std::string::npos || !pairs.emplace(pair.substr(0, sign), pair.substr(sign + 1)).second) {
      return {{"annotation", annotation}};
    }
  }
  return {pairs.begin(), pairs.end()};
}

json::Object span_arguments(const TrackSpan& span) {
  if (span.event == nullptr) return {};
  json::Object arguments{{"event", span.event->id}};
  if (span.depth == 0)
    arguments.insert(arguments.end(), span.event->counts.begin(), span.event->counts.end());
  return arguments;
}

// Holds the text, since nothing may be written before every timeline has been checked.
class ChromeTrace {
 public:
  void add_timeline(const std::string& title, const TimelineLog& log) {
    const std::vector<Track> tracks = tracks_of(log);
    std::map<int, int> pids;
    for (const Track& track : tracks) pids[track.process];
    for (const MemoryReading& reading : log.detail.memory) pids[reading.process];
    for (auto& [process, pid] : pids) {
      pid = ++last_id_;
      const std::string name = pids.size() == 1 ? title : fmt::format("{}, process {}", title, process);
      add("M", "process_name", {pid, 0}, 0, {{"name", name}});
    }
    for (const Track& track : tracks) add_track(track, {pids[track.process], ++last_id_});
    for (const MemoryReading& reading : log.detail.memory) {
      const Place place{pids[reading.process], 0};
      add("C", "resident memory", place, reading.time_ns, {{"KiB", reading.rss_kb}});
      add("C", "virtual memory", place, reading.time_ns, {{"KiB", reading.vm_kb}});
    }
  }

  const std::string& events() const { return events_; }

 private:
  struct Place {
    int pid = 0;
    int tid = 0;
  };

  void add_track(const Track& track, Place place) {
    add("M", "thread_name", place, 0, {{"name", track.name}});
    add("M", "thread_sort_index", place, 0, {{"sort_index", place.tid}});
    for (const TrackSpan& span : track.spans) {
      add("X", span.name, place, span.start_ns, span_arguments(span),
          {{"cat", std::string(span.category)}, {"dur", trace_microseconds(span.duration_ns)}});
    }
    for (const TimelineMark* mark : track.marks) {
      add("i", mark->name, place, mark->time_ns,
          mark->annotation ? annotation_arguments(*mark->annotation) : json::Object{},
          {{"cat", "mark"}, {"s", "t"}});
    }
  }

  void add(const char* type, const std::string& name, Place place, std::int64_t time_ns,
           json::Object arguments, const json::Object& more = {}) {
    json::Object event{{"ph", type},
                       {"name", name},
                       {"pid", place.pid},
                       {"tid", place.tid},
                       {"ts", trace_microseconds(time_ns)}};
    event.insert(event.end(), more.begin(), more.end());
    if (!arguments.empty()) event.emplace_back("args", std::move(arguments));
    events_.append(events_.empty() ? "" : ",\n")
        .append(trim(json::write(std::move(event), json::Layout::compact)));
  }

  std::string events_;
  int last_id_ = 0;
};

}  // namespace

void write_trace_report(const Report& report, const ReportOptions& /*options*/, std::ostream& out) {
  ChromeTrace trace;
  bool is_withheld = false;
  for (const Evidence& evidence : report.cases) {
    const Observations& observations = evidence.observations;
    const std::string& name = evidence.record.workload.name;
    if (observations.baseline().timeline)
      trace.add_timeline(name + ": baseline", *observations.baseline().timeline);
    if (observations.main().timeline) {
      trace.add_timeline(observations.comparison ? name + ": candidate" : name,
                         *observations.main().timeline);
    }
    is_withheld = is_withheld || (evidence.record.main().timeline && !observations.main().timeline);
  }
  if (trace.events().empty() && is_withheld)
    throw Error("there is no trace to write: timeline.json is withheld");
  if (trace.events().empty()) {
    throw Error(
        "there is no trace to write: this evidence holds no timeline. Link the workload with "
        "Assay::timeline, and give it marks, zones or events.");
  }
  out << "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n" << trace.events() << "\n]}\n";
}

}  // namespace assay
