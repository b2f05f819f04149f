#include <benchmark/benchmark.h>

#include "digest.hpp"

static void digest_page(benchmark::State& state) {
  while (state.KeepRunning()) {
    std::uint64_t result = digest(1, 4096);
    benchmark::DoNotOptimize(result);
  }
  state.counters["words"] = 4096;
}
BENCHMARK(digest_page);

BENCHMARK_MAIN();
