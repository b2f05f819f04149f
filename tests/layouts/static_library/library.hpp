#pragma once

// Stands in for a vendored Google Benchmark 1.5, which no package has as a static library: the members that
// Assay hooks.

#include <cstdint>
#include <vector>

namespace benchmark {
namespace internal {
class ThreadTimer;
class ThreadManager;
}  // namespace internal

struct State {
  std::uint64_t total_iterations = 0;
  std::uint64_t batch_leftover = 0;
  std::uint64_t max_iterations = 0;

  State(std::uint64_t iterations, const std::vector<std::int64_t>& ranges, int thread, int threads,
        internal::ThreadTimer* timer, internal::ThreadManager* manager);

  void StartKeepRunning();   // NOLINT(readability-identifier-naming): the library's name
  void FinishKeepRunning();  // NOLINT(readability-identifier-naming)
};

// Brings the members' object file out of the archive, as it does in the library.
void Initialize();  // NOLINT(readability-identifier-naming)

}  // namespace benchmark

// The one case, which the program defines.
void count(benchmark::State& state);
