// Interrupts each thread as it uses CPU time or causes an event, with a perf event or a CPU timer.
// Threads are never interrupted while they wait, so no system call of the host fails with EINTR.
#pragma once

#include <ucontext.h>

#include <cstdint>

#include "harness/guest/probe/core/threads.hpp"
#include "harness/guest/wire/sampler_settings.hpp"

namespace assay::probe {

struct Tick {
  uint64_t weight = 0;      ///< The nanoseconds or events that it stands for.
  uintptr_t event_pc = 0;   ///< Where the kernel saw the event, which the signal may lag behind. 0 for time.
  uint64_t overlooked = 0;  ///< Samples that the kernel took while the signal could not be delivered.
};

/// Runs in a signal handler: no allocation, lock or exception, and errno must not change.
using TickHandler = void (*)(Thread& thread, const ucontext_t& context, const Tick& tick);

SamplerSettings sampler_settings_from_environment();

/// Once per process, before any thread's ticks start.
bool prepare_ticks(const SamplerSettings& settings, TickHandler handler);

enum class TickSource : uint8_t { none, perf, timer };

/// Both are called on the thread itself. A thread that is refused a perf event for time takes a timer.
TickSource start_ticks(Thread& thread);
void stop_ticks(Thread& thread);

// To be called from the Tool members of the same names.
uint64_t ticks_bequest();
void ticks_before_fork();
void ticks_after_fork_in_parent();
void ticks_after_fork_in_child();

}  // namespace assay::probe
