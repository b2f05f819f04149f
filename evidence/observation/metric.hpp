#pragma once

#include "evidence/observation/heap_metric.hpp"
#include "evidence/observation/series_metric.hpp"

namespace assay {

enum class Unit { nanoseconds, bytes, count };
constexpr auto names_of(Unit) { return enum_names("ns", "bytes", "count"); }

enum class MetricKind {
  wall_time,
  cpu_time,
  peak_rss,
  manual_time,
  instructions,
  counter,
  output,
  series,
  heap
};

constexpr auto names_of(MetricKind) {
  return enum_names("wall_time", "cpu_time", "peak_rss", "manual_time", "instructions", "counter", "output",
                    "series", "heap");
}

inline constexpr std::string_view kWallTime = "wall_time";

// Keys of `Process::values`.
inline constexpr std::string_view kManualTime = "manual_time";
inline constexpr std::string_view kInstructions = "instructions";
inline constexpr std::string_view kCounterPrefix = "counter:";
inline constexpr std::string_view kOutput = "output";

// What arms are compared by, or a budget is on. The default is wall time; `parse_metric` makes the others.
struct Metric {
  MetricKind kind = MetricKind::wall_time;
  std::string text{kWallTime};  // as written, and as stored
  std::string name{kWallTime};  // but for the first three kinds, its key in `Process::values`
  Unit unit = Unit::nanoseconds;
  std::string pattern;                 // of the kind `output`: the regex that captures it
  std::optional<SeriesMetric> series;  // of the kind `series`
  std::optional<HeapMetric> heap;      // of the kind `heap`
  bool is_rate = false;
  std::optional<bool> stated_higher_is_better;  // by the user

  bool higher_is_better() const { return stated_higher_is_better.value_or(is_rate); }
  bool is_time() const { return kind == MetricKind::wall_time || kind == MetricKind::cpu_time; }
  // The most of something, so that a budget on it speaks of the largest process.
  bool is_peak() const { return kind == MetricKind::peak_rss || (heap && heap->view == HeapViewKind::peak); }
  // Only processes that run under the heap profiler have it.
  bool needs_heap_profile() const { return kind == MetricKind::heap; }
};

// As in "cpu_time", "counter:bytes_per_second" or "output:took ([0-9.]+)". Throws Error listing the metrics.
Metric parse_metric(std::string_view text);

const Metric& wall_time_metric();
const Metric& cpu_time_metric();

std::string format_value(double value, Unit unit);

}  // namespace assay
