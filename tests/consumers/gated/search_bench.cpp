#include <benchmark/benchmark.h>

#include "search.hpp"

namespace {

void find_all(benchmark::State& state) {
  int steps = 0;
  for ([[maybe_unused]] auto iteration : state) steps = steps_to_find_all(63);
  state.counters["steps"] = steps;
}
BENCHMARK(find_all);

}  // namespace

BENCHMARK_MAIN();
