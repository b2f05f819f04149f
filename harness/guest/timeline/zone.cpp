// The path of every zone. Past a thread's first zone, and its first use of a name, it neither locks nor
// allocates.

#include <assay/timeline/zone.hpp>
#include <cerrno>

#include "harness/guest/timeline/state.hpp"

namespace assay::timeline::detail {
namespace {

[[gnu::noinline]] std::uint32_t learn_name(std::string_view name) noexcept {
  std::uint32_t number = 0;
  try {
    number = this_thread().names.learn(name, zone_names());
  } catch (const std::exception&) {
    number = 0;
  }
  if (number == 0) state().zones.count_drop();
  return number;
}

// At a checkpoint, or for a thread's first zone.
[[gnu::noinline]] void store_slowly(std::uint32_t name, std::int64_t start_ns, std::int64_t end_ns) noexcept {
  // A zone may end between a system call and the program's look at errno.
  const int program_errno = errno;
  try {
    if (current_ring == nullptr) current_ring = state().zones.add_ring();
    if (!current_ring->try_push(name, start_ns, end_ns) && current_ring->pass_checkpoint()) {
      current_ring->try_push(name, start_ns, end_ns);
      state().zones.wake_writer();
    }
  } catch (const std::exception&) {
    state().zones.count_drop();
  }
  errno = program_errno;
}

}  // namespace

std::uint32_t number_of_zone(std::string_view name) noexcept {
  const ThreadState* const thread = current_thread;
  const std::uint32_t number = thread != nullptr ? thread->names.find(name) : 0;
  return number != 0 ? number : learn_name(name);
}

std::int64_t injected_time_ns() noexcept {
  return take_sample(Capture::steady_only, current_options().sources).steady_time_ns;
}

void store_zone(std::uint32_t name, std::int64_t start_ns, std::int64_t end_ns) noexcept {
  ZoneRing* const ring = current_ring;
  if (ring == nullptr || !ring->try_push(name, start_ns, end_ns)) [[unlikely]] {
    store_slowly(name, start_ns, end_ns);
  }
}

}  // namespace assay::timeline::detail
