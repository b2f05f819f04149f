#pragma once

#include "evidence/gate/experiment.hpp"
#include "evidence/observation/plan.hpp"

namespace assay {

inline constexpr std::string_view kWallTime = "wall_time";
inline constexpr std::string_view kCpuTime = "cpu_time";
inline constexpr std::string_view kPeakRss = "peak_rss";
inline constexpr std::string_view kManualTime = "manual_time";
inline constexpr std::string_view kInstructions = "instructions";
inline constexpr std::string_view kCounterPrefix = "counter:";
inline constexpr std::string_view kOutput = "output";

struct Metric {
  std::string name;  // but for the first three above, its key in `Process::values`
  Unit unit = Unit::nanoseconds;
  bool higher_is_better = false;
  std::string read_from;            // completes "measured as ..."
  std::string pattern;              // for `output`: the regex that captures it
  bool needs_heap_profile = false;  // only processes that run under the heap profiler have it

  bool is_time() const { return name == kWallTime || name == kCpuTime; }
};

// As in "cpu_time", "counter:bytes_per_second" or "output:took ([0-9.]+)". Throws Error listing the metrics.
Metric parse_metric(std::string_view text);

// The plan's metric, with the direction that the user gave.
Metric metric_of(const Plan& plan);

std::string format_value(double value, Unit unit);

}  // namespace assay
