// Kernel services that are safe in a signal handler or an allocation hook: no lock, no allocation, no errno.
#pragma once

#include <sys/syscall.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <type_traits>

#include "harness/guest/wire/machine/machine.hpp"

/// Thread-local storage at a fixed offset. The default model may allocate on first use.
#define ASSAY_PROBE_TLS __attribute__((tls_model("initial-exec"))) constinit thread_local
/// A symbol that the host program sees. Everything else is hidden.
#define ASSAY_PROBE_EXPORT extern "C" __attribute__((visibility("default")))

namespace assay::probe {

/// The smallest page size of any supported machine.
inline constexpr uintptr_t kSmallPage = 4096;
/// The size of the kernel's signal set, which is not that of sigset_t.
inline constexpr size_t kKernelSignalSetBytes = 8;

template <typename T>
long to_word(T value) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<long>(value);
  } else if constexpr (std::is_null_pointer_v<T>) {
    return 0;
  } else {
    return static_cast<long>(value);
  }
}

/// Returns the result or minus the error number. Nothing can interpose on it, sanitisers included.
template <typename... Arguments>
long system_call(long number, Arguments... arguments) {
  return machine::system_call(number, to_word(arguments)...);
}

/// Whether the eight bytes at `address` can be read. Costs one system call.
bool is_readable(uintptr_t address);

/// Zero if the clock cannot be read.
uint64_t read_clock_ns(clockid_t clock);

/// Zeroed private memory that no allocation hook sees, or null.
void* map_memory(size_t bytes);

/// Takes the page faults of this writable memory now, and leaves its contents alone. A page that is first
/// read and then written faults twice, and the second fault has to interrupt every core that runs the
/// process.
void take_page_faults(const void* start, size_t bytes);

/// The environment variable as a decimal number.
uint64_t number_from_environment(const char* name, uint64_t fallback);

/// Atomic access to a field of the trace, whose structs are plain so that the runner can copy them.
template <typename T>
T add_relaxed(T& field, std::type_identity_t<T> amount) {
  return std::atomic_ref<T>(field).fetch_add(amount, std::memory_order_relaxed);
}
template <typename T>
T load_relaxed(T& field) {
  return std::atomic_ref<T>(field).load(std::memory_order_relaxed);
}
template <typename T>
void store_relaxed(T& field, std::type_identity_t<T> value) {
  std::atomic_ref<T>(field).store(value, std::memory_order_relaxed);
}

/// Spreads the bits of `value` over the high half of the result.
constexpr uint64_t scatter(uint64_t value) { return value * 0x9e37'79b9'7f4a'7c15; }

/// A fast generator (xorshift64*) for jitter. Not for statistics that must be reproduced.
class Jitter {
 public:
  void seed(uint64_t value) { state_ = scatter(value) | 1; }

  /// Uniform in [low, high].
  uint64_t between(uint64_t low, uint64_t high) {
    state_ ^= state_ >> 12;
    state_ ^= state_ << 25;
    state_ ^= state_ >> 27;
    return low + ((state_ * 0x2545'f491'4f6c'dd1d) >> 11) % (high - low + 1);
  }

 private:
  uint64_t state_ = 0;
};

/// Builds a NUL-terminated path in the caller's buffer.
class PathBuilder {
 public:
  PathBuilder(char* buffer, size_t capacity) : buffer_(buffer), capacity_(capacity) { buffer_[0] = '\0'; }

  PathBuilder& add(const char* text);
  PathBuilder& add(uint64_t number);
  bool fits() const { return fits_; }

 private:
  char* buffer_;
  size_t capacity_;
  size_t length_ = 0;
  bool fits_ = true;
};

}  // namespace assay::probe
