#include "harness/os/core_swapper.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <chrono>

#include "evidence/base/files.hpp"
#include "harness/os/host.hpp"
#include "harness/os/short_slices.hpp"

namespace assay {
namespace {

// Each swap empties the core's own caches, which a shorter stay would spend too much time refilling.
constexpr std::chrono::microseconds kStay{2000};

std::optional<std::string> cpus_sharing_last_cache(int cpu) {
  return try_read_file(fmt::format("/sys/devices/system/cpu/cpu{}/cache/index3/shared_cpu_list", cpu));
}

void move_tasks(const std::vector<pid_t>& tasks, int cpu) {
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(cpu, &only);
  for (const pid_t task : tasks) ::sched_setaffinity(task, sizeof only, &only);
}

}  // namespace

std::optional<TwoCpus> two_neighbouring_cores() {
  const int own = ::sched_getcpu();
  std::vector<int> cpus = usable_cpus();
  if (own < 0 || most_jobs("/", cpus) < 2) return std::nullopt;
  cpus.insert(cpus.begin(), own);  // so that it stands for its core
  const auto own_cache = cpus_sharing_last_cache(own);
  for (const int cpu : one_cpu_per_core("/", cpus)) {
    if (cpu != own && cpus_sharing_last_cache(cpu) == own_cache) return TwoCpus{own, cpu};
  }
  return std::nullopt;
}

CoreSwapper::CoreSwapper(TwoCpus cpus, std::array<std::vector<pid_t>, 2> tasks)
    : thread_([cpus, tasks = std::move(tasks)](const std::stop_token& stop) {
        const ShortSlices prompt_waking;
        for (std::size_t swap = 0; !stop.stop_requested(); ++swap) {
          // The one that moves first shares a core for a moment, so that alternates too.
          for (const std::size_t set : {swap / 2 % 2, 1 - swap / 2 % 2})
            move_tasks(tasks[set], cpus[(swap + set) % 2]);
          std::this_thread::sleep_for(kStay);
        }
      }) {}

}  // namespace assay
