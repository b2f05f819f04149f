#pragma once

// Stands in for a vendored Google Benchmark, which no package has as a static library: the members that Assay
// hooks.

#include <cstdint>

namespace benchmark {

struct State {
  std::int64_t total_iterations = 0;
  std::int64_t batch_leftover = 0;
  std::int64_t max_iterations = 0;

  void StartKeepRunning();   // NOLINT(readability-identifier-naming): the library's name
  void FinishKeepRunning();  // NOLINT(readability-identifier-naming)
};

}  // namespace benchmark

// The one case, which the program defines.
void count(benchmark::State& state);
