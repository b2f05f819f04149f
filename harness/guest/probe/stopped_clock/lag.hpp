// How far this process's clocks are behind the real ones. All of it is safe in a signal handler.
#pragma once

#include <cstdint>
#include <ctime>
#include <string_view>

#include "harness/guest/probe/core/next_symbol.hpp"

/// Defines the function that hides the C library's `name`, which its body reaches as `real_<name>.get()`. It
/// has another name in C++, since the library's headers declare theirs with attributes that vary.
#define ASSAY_CLOCK_HOOK(result, name, ...)                                                         \
  namespace {                                                                                       \
  [[maybe_unused]] constinit NextSymbol<result(__VA_ARGS__)> real_##name(#name, version_of(#name)); \
  }                                                                                                 \
  [[gnu::visibility("default")]] result name##_hook(__VA_ARGS__) asm(#name);                        \
  result name##_hook(__VA_ARGS__)

namespace assay::probe {

/// The loader may otherwise hand out the condition variables of 2002.
constexpr const char* version_of(std::string_view name) {
  return name.starts_with("pthread_cond_") ? "GLIBC_2.3.2" : nullptr;
}

/// 0 outside a relay. It includes a stop that has begun, since a wait can time out before the signal arrives.
std::int64_t lag_ns();

/// False for the clocks of CPU time, which stop by themselves.
bool lags(clockid_t clock);

/// Like clock_gettime, for the stopped clock.
int read_stopped_clock(clockid_t clock, timespec* time);

/// A time that is invalid or far in the future stays as it is.
timespec moved(timespec time, std::int64_t by_ns);

/// A length of time on the stopped clock, which starts now.
class Countdown {
 public:
  explicit Countdown(timespec length);

  /// Never negative.
  timespec left() const;
  /// Whether time is left because of a stop since the last call, so that a wait that timed out has to go on.
  bool was_held_up();

 private:
  timespec length_;
  std::int64_t lag_ns_ = lag_ns();
  timespec start_{};
};

/// `wait` takes a length of time. It is repeated for as long as it times out only because of a stop.
auto wait_for(const timespec* length, auto timed_out, auto wait) {
  if (length == nullptr || (length->tv_sec == 0 && length->tv_nsec == 0)) return wait(length);
  Countdown countdown(*length);
  for (timespec left = *length;; left = countdown.left()) {
    const auto result = wait(&left);
    if (!timed_out(result) || !countdown.was_held_up()) return result;
  }
}

}  // namespace assay::probe
