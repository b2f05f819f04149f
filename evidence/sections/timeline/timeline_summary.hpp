#pragma once

#include "evidence/observation/timeline.hpp"

namespace assay {

struct SeriesSummary {
  std::string metric;
  SeriesKind kind = SeriesKind::zone;
  std::string name;
  std::int64_t n = 0;
  double total_ns = 0;
  double mean_ns = 0;
  double min_ns = 0;
  double median_ns = 0;
  double p90_ns = 0;
  double p95_ns = 0;
  double p99_ns = 0;
  double max_ns = 0;
  bool rounded = false;

  void describe(auto& field) {
    field("metric", metric, "Its name in a budget or as a metric.");
    field("kind", kind, "A phase of events, a zone, or the time to a mark from its thread's previous one.");
    field("name", name, "The name of the phase, zone or mark.");
    field("n", n, "Durations in all repetitions.");
    field("total_ns", total_ns, "Their sum, in nanoseconds.");
    field("mean_ns", mean_ns, "Their mean, in nanoseconds.");
    field("min_ns", min_ns, "The shortest, in nanoseconds.");
    field("median_ns", median_ns, "The median, in nanoseconds.");
    field("p90_ns", p90_ns, "The 90th percentile, interpolated linearly, in nanoseconds.");
    field("p95_ns", p95_ns, "The 95th percentile, in nanoseconds.");
    field("p99_ns", p99_ns, "The 99th percentile, in nanoseconds.");
    field("max_ns", max_ns, "The longest, in nanoseconds.");
    field("rounded", rounded, "Whether the median and percentiles may be off, by 0.1% at most.");
  }
};

struct TimelineSummary : TimelineCounts {
  std::optional<double> peak_rss_kb;
  std::optional<double> rss_change_kb;
  std::vector<SeriesSummary> series;
  std::vector<EventsManifest> runs;

  void describe(auto& field) {
    TimelineCounts::describe(field);
    field("peak_rss_kb", peak_rss_kb,
          "The highest resident size that a mark or zone read, in KiB; the median over repetitions.");
    field("rss_change_kb", rss_change_kb,
          "The last resident size read less the first, in KiB; the median over repetitions.");
    field("series", series, "Phases in their order, zones by total time, and marks as they first came.");
    field("runs", runs, "The manifests of the first repetition's event recorders.");
  }
};

// Throws Error, naming the field, if the log contradicts itself. Whatever reads a log from a file calls this
// before it follows an index.
void check_timeline(const TimelineLog& log);

// Checks the log first.
TimelineSummary summarise_timeline(const TimelineLog& log);

}  // namespace assay
