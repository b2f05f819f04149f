// What the runner asks of the causal tool, and what the tool adds to the trace. Shared by both sides.
//
// A thread's running time is cut into segments wherever it meets a hook: a lock, a wait, a wake-up. A segment
// belongs to the site, the call stack, at which it began. From the samples of earlier processes the runner
// knows which part of each site's segments lies in each target, and hands that over in a plan. So a thread
// earns its speed-up evenly as it runs, and not in lumps of a sampling period, which are longer than most
// critical sections.
#pragma once

#include <array>
#include <cstdint>

#include "harness/guest/wire/trace_format.hpp"

namespace assay::probe {

inline constexpr const char* kCausalPlanVariable = "ASSAY_PROBE_CAUSAL_PLAN";

inline constexpr size_t kMostTargets = 32;
inline constexpr size_t kMostMarks = 64;
inline constexpr size_t kMostProgressPoints = 8;
inline constexpr size_t kLongestMarkName = 100;
inline constexpr size_t kScheduleLength = 1024;

/// Threads that run the same code may do different work, so each of the first slots is a role of its own.
inline constexpr uint32_t kRoles = 64;
inline constexpr uint32_t kAnyRole = kRoles;

/// Parts of a time are in units of one over this.
inline constexpr int64_t kWhole = 1 << 15;

/// The first three are those of <assay/causal.hpp>.
enum class MarkKind : uint32_t { progress, latency, wait, calls };

struct MarkName {
  MarkKind kind;
  std::array<char, kLongestMarkName + 4> text;  ///< Padded with NULs.

  bool operator==(const MarkName&) const = default;
};

/// As assay::WaitKind.
enum class Waited : uint32_t {
  sleep,
  io,
  marked,
  lock,
  condition,
  semaphore,
  barrier,
  futex,
  join,
  pipe,
  marked_thread
};

/// Names a module alike in every process. `path` is what follows the record.
constexpr uint32_t module_tag(const ModuleRecord& record, const char* path) {
  uint32_t hash = 0;
  for (; *path != '\0'; ++path) hash = hash * 131 + static_cast<uint8_t>(*path);
  for (const uint8_t byte : record.build_id) hash = hash * 131 + byte;
  return hash % 0xffff + 1;
}

struct PlannedExperiment {
  uint8_t target;
  uint8_t speedup_percent;  ///< 0 does all the bookkeeping of an experiment, and pauses nothing.
  uint8_t baseline_first;
};

/// The plan's file holds this, then `sites` PlannedSite, then `addresses` PlannedAddress, both in rising
/// order.
struct CausalPlan {
  uint64_t sites;
  uint64_t addresses;
  uint64_t window_visits;  ///< Of the first point, on average, in the measured part of a window.
  int64_t longest_settling_ns;
  int64_t sample_period_ns;
  uint32_t blocked_threads;  ///< So many threads keep waiting for others once queues are full or empty.
  uint32_t is_crowded;       ///< A paused thread must leave its core.
  uint32_t wait_targets;     ///< A bit for each target that is a wait.
  uint32_t point_count;
  std::array<MarkName, kMostProgressPoints> points;
  std::array<PlannedExperiment, kScheduleLength> schedule;
};

struct PlannedSite {
  uint64_t key;
  uint32_t role;
  /// A bit for each target that takes up long stretches of these segments, which samples can then follow.
  uint32_t in_stretches;
  /// For code, its part of the segments that begin here. For a wait, kWhole if it is the wait at this site.
  std::array<uint16_t, kMostTargets> parts;
};

struct PlannedAddress {
  Frame frame;       ///< With its module's tag for an id.
  uint64_t targets;  ///< A bit for each target that holds it.
};

struct MarkCount {
  MarkName name;
  uint64_t visits;
};

/// One per trace, updated in place. Times are of CLOCK_MONOTONIC.
struct CausalSummaryRecord {
  RecordHeader header;
  int64_t first_progress_ns;  ///< 0 until then.
  int64_t last_progress_ns;
  int64_t progress_ns;  ///< Between the two, less delays and untimed parts.
  int64_t observed_ns;  ///< The same up to the last look.
  int64_t on_core_ns;   ///< Of all threads, as the scheduler counts; 0 where it does not.
  int64_t queued_ns;
  uint64_t unsampled_threads;
  uint64_t lost_records;
  uint64_t mark_count;
  std::array<MarkCount, kMostMarks> marks;
};

/// Other records name a StackRecord by its `weight`, which is unique and not 0.
struct CausalSiteRecord {
  RecordHeader header;
  uint64_t key;  ///< The same in every process.
  uint32_t role;
  uint32_t stack;      ///< 0 for the start of a thread or of the timed part.
  int64_t running_ns;  ///< Of the segments that began here, since the first progress.
};

struct CausalSampleRecord {
  RecordHeader header;
  uint64_t site;
  uint32_t role;
  uint32_t stack;
  int64_t time_ns;
  uint64_t segment;  ///< Equal for samples of one role with no hook between them.
};

struct WaitEdge {
  uint64_t site;
  uint64_t waker_site;    ///< Where another thread ended the wait; 0 if none is known to have.
  uint64_t waker_before;  ///< The site of the segment that it had just run.
  uint32_t waker_role;
  Waited kind;
  uint64_t mark;  ///< An index into the marks, for a marked wait.
};

struct CausalWaitRecord {
  RecordHeader header;
  WaitEdge edge;
  uint64_t count;
  int64_t waited_ns;
};

struct WindowCounts {
  int64_t real_ns;
  int64_t delay_ns;
  int64_t paused_ns;
  std::array<int64_t, kMostProgressPoints> visits;
  std::array<int64_t, kMostProgressPoints> in_flight_ns;
};

struct MeasuredWindow {
  WindowCounts counts;
  uint16_t active_threads;
  uint16_t blocked_threads;
  uint32_t is_settled;
};

struct CausalExperimentRecord {
  RecordHeader header;
  PlannedExperiment planned;
  MeasuredWindow baseline;
  MeasuredWindow sped_up;
};

}  // namespace assay::probe
