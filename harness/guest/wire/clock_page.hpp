#pragma once

// The memory through which the runner stops the clocks of a process tree that it has stopped. The library
// that reads it always comes with the runner, so it needs no version.

#include <atomic>
#include <cstdint>
#include <limits>

namespace assay::protocol {

inline constexpr const char* kClockPageVariable = "ASSAY_CLOCK_PAGE";  // the file to map

struct ClockPage {
  static constexpr std::int64_t kRunning = std::numeric_limits<std::int64_t>::max();

  std::atomic<std::int64_t> lag_ns{0};  // of all stops that have ended
  // On CLOCK_MONOTONIC. A thread runs on for a moment after its signal, and must not see a time that is later
  // taken back.
  std::atomic<std::int64_t> stopped_at_ns{kRunning};
};

}  // namespace assay::protocol
