// A thread of the probe's own that samples the host's threads while they are off the CPU. A signal would wake
// them. It exists only in wall-clock and context-switch profiles.
#pragma once

#include <cstdint>

#include "harness/guest/probe/core/threads.hpp"

namespace assay::probe {

/// What the watcher does for each thread. All three run under its lock, outside any signal handler.
struct Watch {
  bool (*begin)(Thread& thread);  ///< On the thread itself. False if it cannot be watched.
  /// About once a period, while no library can be unloaded. `elapsed_ns` is 0 for a last look as the thread
  /// ends.
  void (*look)(Thread& thread, uint64_t elapsed_ns);
  void (*end)(Thread& thread, bool is_inherited);  ///< `is_inherited`: in the child of a fork.
};

void prepare_watcher(const Watch& watch, uint64_t period_ns);

/// Both are called on the thread itself. The watcher runs while any thread is watched.
bool watch_thread(Thread& thread);
void unwatch_thread(Thread& thread);

// To be called from the Tool members of the same names. They do nothing unless the watcher was prepared.
void watcher_before_fork();
void watcher_after_fork_in_parent();
void watcher_after_fork_in_child();
void watcher_process_exiting();

/// Samples the stacks of threads that are blocked, weighted by time.
extern const Watch kWaitWatch;
/// Samples the stack that the kernel copied at each context switch.
extern const Watch kSwitchWatch;

}  // namespace assay::probe
