#include "harness/guest/probe/unwind/stack_memory.hpp"

#include <pthread.h>
#include <sys/auxv.h>

#include <algorithm>

#include "harness/guest/probe/core/system.hpp"

namespace assay::probe {
namespace {

/// A stack pointer further than this below the top is taken to be on another stack.
constexpr uintptr_t kFurthestGrowth = 64 << 20;

/// The part of this thread's stack that is known to be mapped. A stack never shrinks, so this only grows.
struct KnownStack {
  uintptr_t low = 0;
  uintptr_t high = 0;
  bool reached_guard = false;
};
ASSAY_PROBE_TLS KnownStack known_stack;

/// The kernel puts the AT_RANDOM bytes above the first stack; the C library puts a thread's descriptor above
/// its.
uintptr_t top_of_this_stack() {
  const bool is_first_thread = system_call(SYS_gettid) == system_call(SYS_getpid);
  return is_first_thread ? getauxval(AT_RANDOM) : reinterpret_cast<uintptr_t>(pthread_self());
}

void grow_known_stack(uintptr_t stack_pointer) {
  if (known_stack.high == 0) known_stack.low = known_stack.high = top_of_this_stack();
  if (known_stack.reached_guard || known_stack.high - stack_pointer > kFurthestGrowth) return;
  while (known_stack.low > stack_pointer) {
    const uintptr_t page = (known_stack.low - 1) / kSmallPage * kSmallPage;
    known_stack.reached_guard = !is_readable(page);
    if (known_stack.reached_guard) return;
    known_stack.low = page;
  }
}

uintptr_t word_starts_in(uintptr_t bytes) {
  return bytes < sizeof(uintptr_t) ? 0 : bytes - sizeof(uintptr_t) + 1;
}

}  // namespace

StackMemory StackMemory::of_this_thread(uintptr_t stack_pointer) {
  if (known_stack.high == 0 || stack_pointer < known_stack.low) grow_known_stack(stack_pointer);
  StackMemory memory;
  memory.is_live_ = true;
  if (stack_pointer >= known_stack.low && stack_pointer < known_stack.high) {
    memory.low_ = std::max(known_stack.low, stack_pointer - machine::kRedZone);
    memory.span_ = word_starts_in(known_stack.high - memory.low_);
  }
  return memory;
}

StackMemory StackMemory::of_copy(uintptr_t stack_pointer, std::span<const char> copy) {
  StackMemory memory;
  memory.low_ = stack_pointer;
  memory.span_ = word_starts_in(copy.size());
  memory.shift_ = reinterpret_cast<uintptr_t>(copy.data()) - stack_pointer;
  return memory;
}

bool StackMemory::admit(uintptr_t address) {
  if (!is_live_ || address % sizeof(uintptr_t) != 0 || address < kSmallPage) return false;
  if (address / kSmallPage == checked_page_) return true;
  if (!is_readable(address)) return false;
  checked_page_ = address / kSmallPage;
  return true;
}

std::optional<uint64_t> read_code(uintptr_t address) {
  if (!is_readable(address)) return std::nullopt;
  uint64_t code = 0;
  __builtin_memcpy(&code, reinterpret_cast<const void*>(address), sizeof(code));
  return code;
}

}  // namespace assay::probe
