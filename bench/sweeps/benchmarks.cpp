#include <benchmark/benchmark.h>

#include "bench/sweeps/counted_work.hpp"

namespace {

template <auto work>
void repeat(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) work(state.range(0));
}

BENCHMARK(repeat<growth::linear>)->Name("linear")->RangeMultiplier(4)->Range(64, 16384);
BENCHMARK(repeat<growth::n_log_n>)->Name("n_log_n")->RangeMultiplier(4)->Range(64, 16384);
BENCHMARK(repeat<growth::quadratic>)->Name("quadratic")->RangeMultiplier(2)->Range(128, 2048);

}  // namespace

BENCHMARK_MAIN();
