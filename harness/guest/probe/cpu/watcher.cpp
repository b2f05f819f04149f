#include "harness/guest/probe/cpu/watcher.hpp"

#include <link.h>
#include <sys/prctl.h>

#include "harness/guest/probe/core/system.hpp"

namespace assay::probe {
namespace {

struct Watcher {
  const Watch* watch = nullptr;
  uint64_t period_ns = 0;
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  std::array<bool, kMostThreads> is_watched{};
  uint32_t watched = 0;
  pthread_t handle = 0;
  uintptr_t generation = 0;  ///< A watcher thread ends when this moves on.
};
constinit Watcher watcher;

class WatcherLock {
 public:
  WatcherLock() { pthread_mutex_lock(&watcher.mutex); }
  ~WatcherLock() { pthread_mutex_unlock(&watcher.mutex); }
  WatcherLock(const WatcherLock&) = delete;
  WatcherLock& operator=(const WatcherLock&) = delete;
};

/// The loader holds its lock for as long as the callback of dl_iterate_phdr runs.
void look_at(std::span<Thread> threads, uint64_t elapsed_ns) {
  struct Round {
    std::span<Thread> threads;
    uint64_t elapsed_ns;
  } round{threads, elapsed_ns};
  const auto look = [](dl_phdr_info* /*info*/, size_t /*size*/, void* data) {
    const Round& current = *static_cast<Round*>(data);
    for (Thread& thread : current.threads) {
      if (watcher.is_watched[thread.index]) watcher.watch->look(thread, current.elapsed_ns);
    }
    return 1;
  };
  dl_iterate_phdr(look, &round);
}

/// With a table of its own, the files that the watcher opens never take a number that the host expects to
/// get.
void leave_hosts_descriptors() {
  constexpr long kCloseRange = 436;
  constexpr unsigned kUnshareFirst = 2;
  system_call(kCloseRange, 0, ~0U, kUnshareFirst);
}

void* run_watcher(void* generation) {
  leave_hosts_descriptors();
  system_call(SYS_prctl, PR_SET_NAME, "assay-probe");
  uint64_t last_ns = read_clock_ns(CLOCK_MONOTONIC);
  Jitter jitter;
  jitter.seed(last_ns);
  for (;;) {
    const timespec pause{0,
                         static_cast<long>(jitter.between(watcher.period_ns / 2, watcher.period_ns / 2 * 3))};
    system_call(SYS_nanosleep, &pause, nullptr);
    const WatcherLock lock;
    if (watcher.generation != reinterpret_cast<uintptr_t>(generation)) return nullptr;
    const uint64_t now_ns = read_clock_ns(CLOCK_MONOTONIC);
    look_at(thread_slots(), now_ns - last_ns);
    last_ns = now_ns;
  }
}

}  // namespace

void prepare_watcher(const Watch& watch, uint64_t period_ns) {
  watcher.watch = &watch;
  watcher.period_ns = period_ns;
}

bool watch_thread(Thread& thread) {
  const WatcherLock lock;
  if (!watcher.watch->begin(thread)) return false;
  if (watcher.watched == 0 &&
      !start_probe_thread(watcher.handle, run_watcher, reinterpret_cast<void*>(watcher.generation))) {
    watcher.watch->end(thread, false);
    return false;
  }
  watcher.is_watched[thread.index] = true;
  ++watcher.watched;
  return true;
}

void unwatch_thread(Thread& thread) {
  pthread_t retired = 0;
  {
    const WatcherLock lock;
    if (!watcher.is_watched[thread.index]) return;
    look_at({&thread, 1}, 0);
    watcher.watch->end(thread, false);
    watcher.is_watched[thread.index] = false;
    if (--watcher.watched > 0) return;
    ++watcher.generation;
    retired = watcher.handle;
  }
  // The last thread to end runs the exit handlers. That must be one of the host's, which has its descriptors.
  pthread_join(retired, nullptr);
}

void watcher_before_fork() {
  if (watcher.watch != nullptr) pthread_mutex_lock(&watcher.mutex);
}

void watcher_after_fork_in_parent() {
  if (watcher.watch != nullptr) pthread_mutex_unlock(&watcher.mutex);
}

void watcher_after_fork_in_child() {
  if (watcher.watch == nullptr) return;
  for (Thread& thread : thread_slots()) {
    if (watcher.is_watched[thread.index]) watcher.watch->end(thread, true);
    watcher.is_watched[thread.index] = false;
  }
  watcher.watched = 0;
  pthread_mutex_unlock(&watcher.mutex);
}

void watcher_process_exiting() {
  if (watcher.watch == nullptr) return;
  const WatcherLock lock;
  look_at(thread_slots(), 0);
}

}  // namespace assay::probe
