#pragma once

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <string>

// Takes time, and instructions, in proportion to `steps`.
[[gnu::always_inline]] inline std::uint64_t churn(std::int64_t steps) {
  std::uint64_t state = 1;
#pragma GCC unroll 1
  for (std::int64_t i = 0; i < steps; ++i) {
    state = state * 6364136223846793005U + 1;
    asm volatile("" : "+r"(state));
  }
  return state;
}

// Appends a line to the file that WORK_LOG names, so that a test has the workload's own account.
inline void log_line(const std::string& line) {
  if (const char* path = std::getenv("WORK_LOG")) std::ofstream(path, std::ios::app) << line + "\n";
}
