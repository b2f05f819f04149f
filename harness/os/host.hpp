#pragma once

#include <chrono>

#include "evidence/base/files.hpp"
#include "evidence/observation/host.hpp"
#include "harness/os/cgroup.hpp"

namespace assay {

// The machine as it is now, without its load. `root` is where /proc, /sys and /etc are found.
HostFacts describe_host(const fs::path& root = "/");

// The hardware threads that this process may run on.
std::vector<int> usable_cpus();

// How many programs can run at full speed, given those and a cgroup's quota.
int usable_cores();

// One of the `cpus` for each physical core that has any.
std::vector<int> one_cpu_per_core(const fs::path& root = "/", const std::vector<int>& cpus = usable_cpus());

// How many jobs can each have a physical core, and all of its time under a cgroup's quota. At least 1.
int most_jobs(const fs::path& root = "/", const std::vector<int>& cpus = usable_cpus());

// Watches how busy the cores are that this process may use when the monitor is made. In each call,
// `own_cpu_ns` is the CPU time that Assay and its workloads have used since then.
class LoadMonitor {
 public:
  LoadMonitor() : LoadMonitor("/", usable_cpus(), std::chrono::milliseconds(100)) {}
  // Reads `root`/proc/stat at most once every `pause`.
  LoadMonitor(fs::path root, std::vector<int> cpus, std::chrono::nanoseconds pause);

  // Cheap enough to call after every pair.
  void sample(std::int64_t own_cpu_ns);

  // Fills in the load. It stays absent if the run was too short for the kernel's counters to tell.
  void finish(HostFacts& host, std::int64_t own_cpu_ns);

 private:
  // Seconds, summed over the usable cores.
  struct CpuTimes {
    double total = 0;
    double busy = 0;
    double stolen = 0;
    double own = 0;
  };
  struct Load {
    double utilisation = 0;
    double others = 0;
    double steal = 0;
  };

  CpuTimes read_times(std::int64_t own_cpu_ns) const;
  double seconds_between(const CpuTimes& from, const CpuTimes& to) const;
  static Load load_between(const CpuTimes& from, const CpuTimes& to);
  void close_window_if_full(const CpuTimes& now);

  fs::path root_;
  std::vector<int> cpus_;
  std::chrono::nanoseconds pause_;
  std::chrono::steady_clock::time_point last_read_ = std::chrono::steady_clock::now();
  Cgroups cgroups_;
  std::optional<std::int64_t> throttled_at_start_ns_;
  CpuTimes start_;
  CpuTimes window_start_;
  std::vector<Load> windows_;
};

}  // namespace assay
