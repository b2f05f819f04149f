#include "harness/guest/probe/core/threads.hpp"

#include <sys/mman.h>

#include <cerrno>
#include <csignal>

#include "harness/guest/probe/core/lifecycle.hpp"
#include "harness/guest/probe/core/next_symbol.hpp"
#include "harness/guest/probe/core/system.hpp"
#include "harness/guest/probe/core/trace.hpp"
#include "harness/guest/probe/unwind/step_cache.hpp"

using AssayCreateThread = int(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*);

// Where the real function is when the loader cannot say: a sanitiser in the same executable, or a static
// glibc.
extern "C" {
[[gnu::weak]] AssayCreateThread assay_sanitiser_create_thread __asm__("__interceptor_pthread_create");
[[gnu::weak]] AssayCreateThread assay_static_create_thread __asm__("__pthread_create_2_1");
[[gnu::weak]] AssayCreateThread assay_static_create_thread_2_34 __asm__("__pthread_create");
}

namespace assay::probe {
namespace {

struct ThreadMemory {
  std::array<char, 64 << 10> guard;  // The largest page size.
  std::array<char, 128 << 10> signal_stack;
  RecentSteps recent_steps;
  std::array<Frame, kDeepestStack> frames;
};

struct ThreadTable {
  std::array<Thread, kMostThreads> slots{};
  std::atomic<uint32_t> used{0};
  std::atomic<const Tool*> tool{nullptr};
  pthread_key_t exit_key = 0;
};
constinit ThreadTable thread_table;
ASSAY_PROBE_TLS Thread* own_thread = nullptr;

AssayCreateThread* real_create_thread() {
  // A sanitiser in the executable comes before a preloaded probe, and is the one that calls it.
  if (kIsLinkedProbe && assay_sanitiser_create_thread != nullptr) return assay_sanitiser_create_thread;
  if (assay_static_create_thread != nullptr) return assay_static_create_thread;
  if (assay_static_create_thread_2_34 != nullptr) return assay_static_create_thread_2_34;
  static constinit NextSymbol<AssayCreateThread> next("pthread_create");
  return next.get();
}

bool give_thread_memory(Thread& thread) {
  if (!thread.frames.empty()) return true;
  auto* memory = static_cast<ThreadMemory*>(map_memory(sizeof(ThreadMemory)));
  if (memory == nullptr) return false;
  system_call(SYS_mprotect, memory->guard.data(), memory->guard.size(), PROT_NONE);
  thread.signal_stack = memory->signal_stack;
  thread.recent_steps = &memory->recent_steps;
  thread.frames = memory->frames;
  return true;
}

Thread* claim_thread_slot() {
  for (uint32_t index = 0; index < kMostThreads; ++index) {
    Thread& thread = thread_table.slots[index];
    auto state = thread.state.load(std::memory_order_relaxed);
    if (state != Thread::State::free || !thread.state.compare_exchange_strong(state, Thread::State::claimed))
      continue;
    thread.index = index;
    if (!give_thread_memory(thread)) {
      thread.state = Thread::State::free;
      break;
    }
    uint32_t used = thread_table.used;
    while (used <= index && !thread_table.used.compare_exchange_weak(used, index + 1)) continue;
    return &thread;
  }
  add_relaxed(trace_header()->missed_threads, 1);
  return nullptr;
}

void enter_thread(Thread& thread) {
  const int host_errno = errno;
  thread.id = system_call(SYS_gettid);
  own_thread = &thread;
  pthread_setspecific(thread_table.exit_key, &thread);
  add_relaxed(trace_header()->threads, 1);
  thread_table.tool.load()->thread_started(thread);
  thread.state = Thread::State::running;
  errno = host_errno;
}

/// A key's destructor runs however the thread ends: return, pthread_exit or cancellation.
void leave_thread(void* /*slot*/) {
  Thread* thread = own_thread;
  if (thread == nullptr) return;
  thread->state = Thread::State::claimed;
  thread_table.tool.load()->thread_stopping(*thread);
  own_thread = nullptr;
  thread->state = Thread::State::free;
}

/// Ends in a tail call, so it leaves no frame in the host's stacks.
void* run_followed_thread(void* slot) {
  Thread& thread = *static_cast<Thread*>(slot);
  enter_thread(thread);
  return thread.routine(thread.argument);
}

void follow_calling_thread(const Tool& tool) {
  thread_table.tool = &tool;
  Thread* thread = claim_thread_slot();
  if (thread == nullptr) return;
  thread->inherited = tool.bequest();
  enter_thread(*thread);
}

int create_followed_thread(pthread_t* handle, const pthread_attr_t* attributes, void* (*routine)(void*),
                           void* argument) {
  start_probe();  // Another library's constructor may run before ours.
  AssayCreateThread* create = real_create_thread();
  if (create == nullptr) return EAGAIN;
  const Tool* tool = thread_table.tool;
  Thread* thread = tool != nullptr ? claim_thread_slot() : nullptr;
  if (thread == nullptr) return create(handle, attributes, routine, argument);

  thread->routine = routine;
  thread->argument = argument;
  thread->inherited = tool->bequest();
  const int error = create(handle, attributes, run_followed_thread, thread);
  if (error != 0) thread->state = Thread::State::free;
  return error;
}

}  // namespace

void follow_threads(const Tool& tool) {
  if (pthread_key_create(&thread_table.exit_key, leave_thread) == 0) follow_calling_thread(tool);
}

void restart_threads_after_fork(const Tool* tool) {
  for (Thread& thread : thread_slots()) thread.state = Thread::State::free;
  own_thread = nullptr;
  thread_table.tool = nullptr;
  if (tool != nullptr) follow_calling_thread(*tool);
}

Thread* current_thread() { return own_thread; }

std::span<Thread> thread_slots() { return {thread_table.slots.data(), thread_table.used.load()}; }

bool start_probe_thread(pthread_t& handle, void* (*routine)(void*), void* argument) {
  AssayCreateThread* create = real_create_thread();
  if (create == nullptr) return false;
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  system_call(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, kKernelSignalSetBytes);
  const bool started = create(&handle, nullptr, routine, argument) == 0;
  system_call(SYS_rt_sigprocmask, SIG_SETMASK, &before, nullptr, kKernelSignalSetBytes);
  return started;
}

}  // namespace assay::probe

ASSAY_PROBE_EXPORT int pthread_create(pthread_t* handle, const pthread_attr_t* attributes,
                                      void* (*routine)(void*), void* argument) noexcept {
  return assay::probe::create_followed_thread(handle, attributes, routine, argument);
}
