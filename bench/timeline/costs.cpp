// What recording costs, beside the clock reads that it cannot avoid. Exits 1 if a target is missed.

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <assay/timeline.hpp>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <future>

namespace {

namespace timeline = assay::timeline;

std::int64_t now_ns() {
  timespec time;
  ::clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

// Keeps the compiler from merging or dropping what a loop does.
inline void barrier() { asm volatile("" ::: "memory"); }

template <class Body>
double ns_per_call(int calls, Body body) {
  const std::int64_t start = now_ns();
  for (int i = 0; i < calls; ++i) body();
  return static_cast<double>(now_ns() - start) / calls;
}

const auto one_zone = [] {
  ASSAY_ZONE("solve the system");
  barrier();
};

const std::string kComputedName = "solve the system";

const auto one_zone_with_computed_name = [] {
  ASSAY_ZONE(kComputedName);
  barrier();
};

const auto two_clock_reads = [] {
  now_ns();
  barrier();
  now_ns();
};

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

bool report(const char* what, double value, const char* unit, double target) {
  std::printf("%-58s %9.2f %-4s target <= %g: %s\n", what, value, unit, target,
              value <= target ? "met" : "MISSED");
  return value <= target;
}

void report(const char* what, double value, const char* unit) {
  std::printf("%-58s %9.2f %s\n", what, value, unit);
}

struct ZoneCost {
  double clocks_ns;
  double beyond_ns;
};

// Zones and bare clock reads take turns. A round is long enough to hold its share of calls to the writer.
template <class Body>
ZoneCost measure_zones(Body zone) {
  constexpr int kRounds = 101;
  constexpr int kCalls = 65536;
  std::vector<double> clocks;
  std::vector<double> beyond;
  for (int round = 0; round < kRounds; ++round) {
    clocks.push_back(ns_per_call(kCalls, two_clock_reads));
    beyond.push_back(ns_per_call(kCalls, zone) - clocks.back());
  }
  return {median(clocks), median(beyond)};
}

bool check_zone_costs() {
  std::vector<double> disabled(21);
  for (double& round : disabled) round = ns_per_call(10'000'000, one_zone);
  bool is_met = report("a disabled zone, with the loop around it", median(disabled), "ns", 2);

  timeline::enable();
  const ZoneCost alone = measure_zones(one_zone);
  report("two clock reads", alone.clocks_ns, "ns");
  is_met &= report("an enabled zone, beyond two clock reads", alone.beyond_ns, "ns", 15);
  report("the same with a name that is no literal", measure_zones(one_zone_with_computed_name).beyond_ns,
         "ns");
  auto other = std::async(std::launch::async, [] { return measure_zones(one_zone); });
  const double together = measure_zones(one_zone).beyond_ns;
  report("a literal, in two threads at once beside the writer", std::max(together, other.get().beyond_ns),
         "ns");
  is_met &= report("dropped meanwhile", static_cast<double>(timeline::dropped()), "", 0);
  timeline::clear();
  return is_met;
}

std::int64_t count_records() {
  std::int64_t count = 0;
  timeline::for_each_record([&](const timeline::Record&) { ++count; });
  return count;
}

double peak_rss_mib() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

// It runs first, since a process has only one peak of memory.
bool check_sustained_rate() {
  constexpr std::int64_t kZones = 10'000'000;
  timeline::enable();
  const double before_mib = peak_rss_mib();
  double tenth_mib = 0;
  const std::int64_t start = now_ns();
  for (std::int64_t i = 0; i < kZones; ++i) {
    ASSAY_ZONE("step");
    while (now_ns() < start + i * 1000) barrier();
    if (i == kZones / 10) tenth_mib = peak_rss_mib();
  }
  report("10 million zones, paced at 1 million a second, took", static_cast<double>(now_ns() - start) / 1e9,
         "s");
  report("memory grew, over the first million, by", tenth_mib - before_mib, "MiB");
  bool is_met = report("and over the other nine, by", peak_rss_mib() - tenth_mib, "MiB", 1);
  is_met &= report("dropped", static_cast<double>(timeline::dropped()), "", 0);
  is_met &= report("not read back", static_cast<double>(std::abs(kZones - count_records())), "", 0);
  timeline::disable();
  timeline::clear();
  return is_met;
}

bool check_overload() {
  constexpr int kZones = 2'000'000;
  timeline::Options options;
  options.zones_per_thread = 64;
  timeline::enable(options);
  std::async(std::launch::async, [] { ns_per_call(kZones, one_zone); }).get();
  report("of 2 million unpaced zones into a buffer of 64, dropped", static_cast<double>(timeline::dropped()),
         "");
  const std::int64_t unaccounted = std::abs(kZones - count_records() - timeline::dropped());
  timeline::clear();
  return report("neither kept nor counted as dropped", static_cast<double>(unaccounted), "", 0);
}

void show_marks_and_events() {
  timeline::enable();
  report("a mark, with wall time and memory", ns_per_call(20'000, [] { timeline::mark("mark"); }), "ns");
  const auto folder =
      std::filesystem::temp_directory_path() / ("timeline-costs-" + std::to_string(::getpid()));
  timeline::EventRecorder recorder(folder / "events.csv");
  recorder.begin_run();
  const auto one_event = [&] {
    recorder.begin(1);
    recorder.submit(1);
    recorder.device_start(1);
    recorder.device_end(1);
    recorder.end(1);
  };
  report("an event: five boundaries and its row", ns_per_call(20'000, one_event), "ns");
  recorder.end_run();
  std::filesystem::remove_all(folder);
}

}  // namespace

int main() {
  try {
    bool is_met = check_sustained_rate();
    is_met &= check_zone_costs();
    is_met &= check_overload();
    show_marks_and_events();
    return is_met ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "timeline_costs: %s\n", error.what());
    return 2;
  }
}
