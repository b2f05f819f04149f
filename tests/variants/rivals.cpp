// Families of benchmarks whose work is known: `twice` does two steps where `once` does one. Each also counts
// its steps, which no load can change.

#include <benchmark/benchmark.h>

#include "tests/runner/programs/brief_benchmarks.hpp"
#include "tests/runner/programs/work.hpp"

namespace {

void take_steps(benchmark::State& state, std::int64_t factor) {
  const std::int64_t steps = factor * state.range(0);
  for ([[maybe_unused]] auto iteration : state) churn(steps);
  state.counters["steps"] = steps;
}

void skips(benchmark::State& state) { state.SkipWithError("no device"); }

}  // namespace

int main(int argc, char** argv) {
  std::int64_t scale = 1;
  initialise_briefly(argc, argv, scale);
  benchmark::RegisterBenchmark("once", take_steps, scale)->Arg(500)->Arg(5'000)->Arg(500'000);
  benchmark::RegisterBenchmark("twice", take_steps, 2 * scale)->Arg(500)->Arg(5'000);
  benchmark::RegisterBenchmark("broken", skips);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
