#include <benchmark/benchmark.h>

#include "work.hpp"

namespace {

void decode(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) work(1000);
}
BENCHMARK(decode)->Name("BM_decode")->MinTime(0.001);

}  // namespace

BENCHMARK_MAIN();
