#pragma once

#include <cstdint>
#include <ctime>

namespace assay::timeline::detail {

inline std::int64_t nanoseconds_of(const timespec& time) {
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

inline std::int64_t monotonic_ns() {
  timespec time;
  ::clock_gettime(CLOCK_MONOTONIC, &time);
  return nanoseconds_of(time);
}

}  // namespace assay::timeline::detail
