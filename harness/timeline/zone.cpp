// The path of every zone. Past a thread's first use of a name it neither locks nor allocates.

#include <assay/timeline/zone.hpp>
#include <cerrno>

#include "harness/timeline/state.hpp"
#include "harness/timeline/system_clock.hpp"

namespace assay::timeline::detail {
namespace {

[[gnu::noinline]] std::int64_t injected_time_ns() {
  return take_sample(Capture::steady_only, current_options().sources).steady_time_ns;
}

inline std::int64_t zone_time_ns() {
  return mode.load(std::memory_order_relaxed) == Mode::system_clock ? monotonic_ns() : injected_time_ns();
}

// A zone may stand between a system call and the program's look at errno.
ThreadState& thread_with_ring() {
  const int program_errno = errno;
  ThreadState& thread = this_thread();
  if (thread.ring == nullptr) thread.ring = state().zones.add_ring();
  errno = program_errno;
  return thread;
}

[[gnu::noinline]] std::uint32_t learn_name(std::string_view name) noexcept {
  std::uint32_t number = 0;
  try {
    number = thread_with_ring().names.learn(name, zone_names());
  } catch (const std::exception&) {
    number = 0;
  }
  if (number == 0) state().zones.count_drop();
  return number;
}

// At a checkpoint; or the zone began in another thread, as a coroutine's may, or before a fork.
[[gnu::noinline]] void push_slowly(OpenZone zone, std::int64_t end_ns) noexcept {
  try {
    const ThreadState& thread = thread_with_ring();
    const ZoneEntry entry{zone.start_ns, end_ns, zone.name, thread.number};
    if (thread.ring->try_push(entry) || !thread.ring->pass_checkpoint()) return;
    thread.ring->try_push(entry);
    state().zones.wake_writer();
  } catch (const std::exception&) {
    state().zones.count_drop();
  }
}

}  // namespace

OpenZone begin_zone(std::string_view name) noexcept {
  const ThreadState* const thread = current_thread;
  std::uint32_t number = thread != nullptr ? thread->names.find(name) : 0;
  if (number == 0) [[unlikely]] {
    number = learn_name(name);
  }
  return {zone_time_ns(), number};
}

void end_zone(OpenZone zone) noexcept {
  const std::int64_t end_ns = zone_time_ns();
  const ThreadState* const thread = current_thread;
  const bool has_ring = thread != nullptr && thread->ring != nullptr;
  if (!has_ring || !thread->ring->try_push({zone.start_ns, end_ns, zone.name, thread->number})) [[unlikely]] {
    push_slowly(zone, end_ns);
  }
}

}  // namespace assay::timeline::detail
