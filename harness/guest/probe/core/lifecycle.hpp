// Starts the probe when the runner's environment asks for it, and carries it across fork.
#pragma once

#include <cstdint>

#include "harness/guest/probe/core/threads.hpp"

namespace assay::probe {

/// One kind of profiler on top of the core. A process runs at most one. No member may be null.
struct Tool {
  const char* name;  ///< The value of ASSAY_PROBE_TOOL that selects it.

  /// Called once the trace is open and before any thread is followed; again in the child of each fork, with a
  /// new trace. Returning false leaves the process alone.
  bool (*process_started)();
  /// Called on a thread that is about to create another, which finds the result in Thread::inherited.
  uint64_t (*bequest)();
  /// Both are called on the thread itself. Threads that are alive when the process ends are never stopped.
  void (*thread_started)(Thread&);
  void (*thread_stopping)(Thread&);

  void (*before_fork)();
  void (*after_fork_in_parent)();
  /// Drops what belongs to the parent. thread_slots() still shows the parent's threads.
  void (*after_fork_in_child)();
  /// Called by exit only: whatever must survive a crash has to be in the trace already.
  void (*process_exiting)();
};

/// The tool of this name in this build of the probe, or null. Defined outside the core, beside the tools.
const Tool* find_tool(const char* name);

/// Whether this copy of the probe is linked into the executable, not preloaded.
extern const bool kIsLinkedProbe;

/// Runs as a constructor. A hook that may be called earlier calls it first; only the first call does
/// anything.
void start_probe();

}  // namespace assay::probe
