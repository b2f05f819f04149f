#pragma once

#include <chrono>

namespace assay {

using Clock = std::chrono::steady_clock;

inline double nanoseconds_since(Clock::time_point then) {
  return std::chrono::duration<double, std::nano>(Clock::now() - then).count();
}

}  // namespace assay
