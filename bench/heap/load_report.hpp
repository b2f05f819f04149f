// The line that each load prints for overhead.py.
#pragma once

#include <chrono>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <string>

// getrusage would report at least the parent's.
inline long peak_memory_kib() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  long kib = 0;
  status >> kib;
  return kib;
}

/// Prints the wall and CPU seconds of `work`, and the peak memory of the process in KiB.
template <typename Work>
void time_and_report(Work work) {
  const std::clock_t cpu_start = std::clock();
  const auto start = std::chrono::steady_clock::now();
  work();
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  const double cpu_seconds = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  std::printf("heap_load %.6f %.6f %ld\n", took.count(), cpu_seconds, peak_memory_kib());
}
