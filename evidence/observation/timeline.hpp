#pragma once

#include "evidence/observation/events_manifest.hpp"

namespace assay {

enum class SeriesKind { phase, zone, mark };
constexpr auto names_of(SeriesKind) { return enum_names("phase", "zone", "mark"); }

// Every duration of one phase or zone, or before one mark.
struct DurationSeries {
  SeriesKind kind = SeriesKind::zone;
  std::string name;
  double total_ns = 0;
  std::int64_t min_ns = 0;
  std::int64_t max_ns = 0;
  bool rounded = false;
  std::vector<std::int64_t> values_ns;
  std::vector<std::int64_t> counts;

  void describe(auto& field) {
    field("kind", kind, "A phase of events, a zone, or the time to a mark from its thread's previous one.");
    field("name", name, symbol_text("Its name, without any thread's tag."));
    field("total_ns", total_ns, "The sum of the durations, in nanoseconds.");
    field("min_ns", min_ns, "The shortest, in nanoseconds.");
    field("max_ns", max_ns, "The longest, in nanoseconds.");
    field("rounded", rounded, "Whether values_ns is rounded, by 0.1% at most. The fields above never are.");
    field("values_ns", values_ns, "The distinct durations in rising order, in nanoseconds.");
    field("counts", counts, "How often each occurred.");
  }
};

struct TimelineLane {
  int process = 1;
  int thread = 0;
  std::optional<std::string> name;
  std::vector<std::int64_t> zone_series;
  std::vector<std::int64_t> zone_start_ns;
  std::vector<std::int64_t> zone_duration_ns;

  void describe(auto& field) {
    field("process", process, "From 1: a workload may be made of several processes.");
    field("thread", thread, "From 1, in the order in which threads first recorded; 0 if unknown.");
    field("name", name, symbol_text("The thread's last tag."));
    field("zone_series", zone_series, "For each zone, its index in `series`. Outer zones come first.");
    field("zone_start_ns", zone_start_ns, "Its start, in nanoseconds.");
    field("zone_duration_ns", zone_duration_ns, "Its duration, in nanoseconds.");
  }
};

struct TimelineMark {
  int lane = 0;
  std::int64_t time_ns = 0;
  std::string name;
  std::optional<std::string> annotation;

  void describe(auto& field) {
    field("lane", lane, "Its thread's index in `lanes`.");
    field("time_ns", time_ns, "When, in nanoseconds.");
    field("name", name, symbol_text("Its name, with the thread's tag."));
    field("annotation", annotation, "The program's key=value list.");
  }
};

struct TimelineEvent {
  int lane = 0;
  std::optional<std::string> run;
  std::string id;
  std::vector<std::int64_t> boundaries_ns;
  std::map<std::string, double> counts;

  void describe(auto& field) {
    field("lane", lane, "The index in `lanes` of the thread that began it.");
    field("run", run, "The name of its run.");
    field("id", id, "The program's number for it, in decimal.");
    field("boundaries_ns", boundaries_ns, "Begin, submit, device start, device end and end, in nanoseconds.");
    field("counts", counts, "The program's own counts.");
  }
};

struct MemoryReading {
  int process = 1;
  std::int64_t time_ns = 0;
  std::int64_t vm_kb = 0;
  std::int64_t rss_kb = 0;

  void describe(auto& field) {
    field("process", process, "As in `lanes`.");
    field("time_ns", time_ns, "When, in nanoseconds.");
    field("vm_kb", vm_kb, "Virtual size, in KiB.");
    field("rss_kb", rss_kb, "Resident size, in KiB.");
  }
};

// One repetition, for drawing. Times count from the first thing that it recorded.
struct TimelineDetail {
  std::int64_t duration_ns = 0;
  std::int64_t omitted = 0;
  std::vector<TimelineLane> lanes;
  std::vector<TimelineMark> marks;
  std::vector<TimelineEvent> events;
  std::vector<MemoryReading> memory;
  std::vector<EventsManifest> runs;

  void describe(auto& field) {
    field("duration_ns", duration_ns, "From the first thing recorded to the last, in nanoseconds.");
    field("omitted", omitted, "Zones, marks and events that are left out here, though not of `series`.");
    field("lanes", lanes, "The threads, with their zones.");
    field("marks", marks, "The marks, in time order.");
    field("events", events, "The events, in the order in which they began.");
    field("memory", memory, "Each process's memory, in time order.");
    field("runs", runs, "The manifests of its event recorders.");
  }
};

// What could not be collected, and other facts that both the log and the record state.
struct TimelineCounts {
  std::int64_t processes = 0;
  std::int64_t marks = 0;
  std::int64_t zones = 0;
  std::int64_t events = 0;
  std::int64_t abandoned_events = 0;
  std::int64_t dropped = 0;
  std::int64_t unlisted = 0;
  std::int64_t unfinished = 0;
  std::optional<std::string> problem;
  std::optional<double> time_step_ns;
  std::map<std::string, double> event_counts;

  void describe(auto& field) {
    field("processes", processes, "The solo, unprofiled repetitions that left a timeline.");
    field("marks", marks, "Marks in all of them.");
    field("zones", zones, "Zones in all of them.");
    field("events", events, "Events that ended in all of them.");
    field("abandoned_events", abandoned_events, "Events that were given up, and are in no figure.");
    field("dropped", dropped, "Zones and marks that the program could not keep.");
    field("unlisted", unlisted, "Durations that are in no series, since there were too many names.");
    field("unfinished", unfinished, "Repetitions in which a process did not hand its timeline over.");
    field("problem", problem, "Why, for the first of them.");
    field("time_step_ns", time_step_ns, "The step to which an imported file's times had been rounded.");
    field("event_counts", event_counts, "The totals of the program's own counts.");
  }
};

// What one arm's processes recorded through Assay::timeline.
struct TimelineLog : TimelineCounts {
  std::string schema = "assay.timeline/1";
  std::vector<DurationSeries> series;
  std::vector<std::int64_t> peak_rss_kb;
  std::vector<std::int64_t> rss_change_kb;
  TimelineDetail detail;

  void describe(auto& field) {
    field("schema", schema, generated_text("The format and its version."));
    TimelineCounts::describe(field);
    field("series", series, "The durations from all repetitions, by name.");
    field("peak_rss_kb", peak_rss_kb, "Per repetition that read memory, the highest resident size, in KiB.");
    field("rss_change_kb", rss_change_kb,
          "Per repetition that read it twice, the last resident size less the first, in KiB, summed over its "
          "processes.");
    field("detail", detail, "The first repetition.");
  }
};

}  // namespace assay
