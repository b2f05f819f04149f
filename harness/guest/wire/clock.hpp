#pragma once

#include <cstdint>
#include <ctime>

namespace assay {

// In nanoseconds, the unit of every time that a guest reports.
inline std::int64_t read_clock(clockid_t clock) {
  timespec now{};
  ::clock_gettime(clock, &now);
  return std::int64_t{now.tv_sec} * 1'000'000'000 + now.tv_nsec;
}

}  // namespace assay
