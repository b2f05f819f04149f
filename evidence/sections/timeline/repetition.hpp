#pragma once

#include "evidence/observation/phases.hpp"
#include "evidence/observation/series_metric.hpp"
#include "evidence/sections/timeline/selection.hpp"
#include "evidence/sections/timeline/series_table.hpp"

namespace assay {

struct ThreadKey {
  int process = 1;
  int thread = 0;

  auto operator<=>(const ThreadKey&) const = default;
};

struct SeenMark {
  ThreadKey thread;
  std::int64_t time_ns = 0;
  std::string tag;
  std::string name;
  std::string annotation;
};

struct SeenZone {
  ThreadKey thread;
  int series = 0;  // from RepetitionTimeline::zone_series
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;

  std::int64_t length() const { return end_ns - start_ns; }
};

struct SeenEvent {
  ThreadKey thread;
  std::string run;
  std::int64_t id = 0;
  std::array<std::int64_t, kEventBoundaries> boundaries_ns{};
  std::array<std::optional<std::int64_t>, kCpuClockPhases.size()> cpu_ns;
  std::map<std::string, double> counts;

  std::int64_t length() const { return boundaries_ns.back() - boundaries_ns.front(); }
};

// What one repetition of a workload recorded, in bounded memory. Times are on its monotonic clock. Each `add`
// throws Error if a time is out of range, or if something ends before it starts.
class RepetitionTimeline {
 public:
  // The series of `metrics` are kept however many names there are. Only one repetition needs its detail.
  RepetitionTimeline(const std::vector<SeriesMetric>& metrics, bool with_detail);

  int zone_series(std::string_view name);
  void add_zone(const SeenZone& zone);
  void add_mark(SeenMark mark);  // those of a thread in time order
  void add_event(SeenEvent event);
  void add_memory(const MemoryReading& reading);
  void add_run(EventsManifest manifest);
  void name_thread(ThreadKey thread, std::string_view tag);

  TimelineCounts& counts() { return counts_; }
  const TimelineCounts& counts() const { return counts_; }
  const SeriesTable& series() const { return series_; }
  std::int64_t duration_ns() const { return last_ns_ < first_ns_ ? 0 : last_ns_ - first_ns_; }
  std::optional<std::int64_t> peak_rss_kb() const;
  std::optional<std::int64_t> rss_change_kb() const;

  // Absent if there is no such series, or if part of it may be missing.
  std::optional<double> value_of(const SeriesMetric& metric) const;

  // `series_indices` says where each of this repetition's series is in the log.
  TimelineDetail detail(const std::vector<int>& series_indices) const;

 private:
  struct MemoryCourse {
    MemoryReading first;
    MemoryReading peak;
    MemoryReading last;
    bool has_two = false;
  };

  void see_time(std::int64_t time_ns);
  std::vector<MemoryReading> memory_detail() const;

  TimelineCounts counts_;
  SeriesTable series_;
  std::int64_t first_ns_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t last_ns_ = std::numeric_limits<std::int64_t>::min();
  std::map<ThreadKey, std::int64_t> last_mark_ns_;
  std::map<int, MemoryCourse> memory_by_process_;

  LongestItems<SeenZone> zones_;
  LongestItems<SeenEvent> events_;
  SpacedItems<SeenMark> marks_;
  SpacedItems<MemoryReading> memory_;
  std::map<ThreadKey, std::string> thread_names_;
  std::vector<EventsManifest> runs_;
};

// Pools the repetitions of one arm.
class TimelinePool {
 public:
  // The first one supplies the detail.
  void add(const RepetitionTimeline& repetition);
  bool empty() const { return log_.processes == 0; }
  TimelineLog log() const;

 private:
  TimelineLog log_;
  SeriesTable series_;
};

}  // namespace assay
