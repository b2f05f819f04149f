#pragma once

#include <sys/resource.h>

#include <chrono>

namespace assay {

using Clock = std::chrono::steady_clock;

inline double nanoseconds_since(Clock::time_point then) {
  return std::chrono::duration<double, std::nano>(Clock::now() - then).count();
}

// The CPU time of the tools that this process has run to their end.
inline std::int64_t children_cpu_ns() {
  rusage usage{};
  ::getrusage(RUSAGE_CHILDREN, &usage);
  return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * std::int64_t{1'000'000'000} +
         (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000;
}

}  // namespace assay
