// The same calls as callables or, with WITH_GBENCH, as Google Benchmark cases. Set-up allocates far more.
// With GREEDY, each call of `lookup` allocates one block more.
#include <assay/heap.hpp>
#include <cstdlib>
#include <string>
#include <vector>

void* volatile timed_block = nullptr;

[[gnu::noinline]] void scratch(std::size_t bytes) {
  timed_block = std::malloc(bytes);
  std::free(timed_block);
}

[[gnu::noinline]] void copy_key() { scratch(30); }

[[gnu::noinline]] void lookup() {
  scratch(100);
  const assay::HeapRegion region("hot");
  scratch(200);
#ifdef GREEDY
  copy_key();
#endif
}

std::vector<std::string> table() { return std::vector<std::string>(500, std::string(100, 'x')); }

#ifdef WITH_GBENCH
#include <benchmark/benchmark.h>

void allocating(benchmark::State& state) {
  const auto rows = table();
  for ([[maybe_unused]] auto iteration : state) lookup();
}
void quiet(benchmark::State& state) {
  const auto rows = table();
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(rows.data());
}
BENCHMARK(allocating);
BENCHMARK(quiet);
BENCHMARK_MAIN();

#else
#include <assay/workload.hpp>

ASSAY_WORKLOAD("allocating", workload) {
  const auto rows = table();
  workload.measure(lookup);
}
ASSAY_WORKLOAD("quiet", workload) {
  const auto rows = table();
  workload.measure([&] { return rows.size(); });
}
ASSAY_WORKLOAD("returning", workload) {
  workload.calls(50).measure([] { return std::vector<char>(1000); });
}
#endif
