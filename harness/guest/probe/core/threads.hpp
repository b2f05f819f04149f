// The threads of this process. New ones are met by wrapping pthread_create.
#pragma once

#include <pthread.h>
#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <span>

#include "harness/guest/wire/trace_format.hpp"

namespace assay::probe {

struct Tool;
class RecentSteps;

/// Threads alive at once. Further ones run untouched, and are counted as missed.
inline constexpr uint32_t kMostThreads = 4096;
inline constexpr size_t kDeepestStack = 1024;

/// A slot that is handed to another thread, memory included, when its thread ends.
struct Thread {
  enum class State : uint8_t { free, claimed, running };

  std::atomic<State> state{State::free};
  uint32_t index = 0;  ///< Below kMostThreads: tools keep their own state in arrays of that size.
  pid_t id = 0;
  uint64_t inherited = 0;        ///< What Tool::bequest returned on the thread that created it.
  std::span<Frame> frames;       ///< Room to unwind into, so that a hook needs little of the host's stack.
  std::span<char> signal_stack;  ///< Room for a tool that handles signals, above a guard page.
  RecentSteps* recent_steps = nullptr;  ///< For unwind_context.
  void* (*routine)(void*) = nullptr;
  void* argument = nullptr;
};

/// Follows the calling thread and those created from now on.
void follow_threads(const Tool& tool);

/// For the child of a fork: frees every slot, then follows the calling thread anew for `tool`, unless that is
/// null.
void restart_threads_after_fork(const Tool* tool);

/// Null on a thread that is not followed, or has begun to exit. Safe in a signal handler.
Thread* current_thread();

/// Every slot ever used, whatever its state now.
std::span<Thread> thread_slots();

/// Starts a thread of the probe's own, unfollowed and with all signals blocked.
bool start_probe_thread(pthread_t& handle, void* (*routine)(void*), void* argument);

}  // namespace assay::probe
