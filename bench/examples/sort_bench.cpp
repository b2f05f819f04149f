// Three ways to sort, each over a range of sizes: `assay rank --gbench -- sort_bench` finds where each wins.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

namespace {

using Keys = std::vector<std::uint32_t>;

void insertion_sort(Keys& keys) {
  for (std::size_t sorted = 1; sorted < keys.size(); ++sorted) {
    const std::uint32_t key = keys[sorted];
    std::size_t at = sorted;
    for (; at > 0 && keys[at - 1] > key; --at) keys[at] = keys[at - 1];
    keys[at] = key;
  }
}

void standard_sort(Keys& keys) { std::sort(keys.begin(), keys.end()); }

void radix_sort(Keys& keys) {
  Keys sorted(keys.size());
  for (unsigned shift = 0; shift < 32; shift += 8) {
    std::array<std::size_t, 257> starts{};
    for (const std::uint32_t key : keys) ++starts[(key >> shift & 0xFFU) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const std::uint32_t key : keys) sorted[starts[key >> shift & 0xFFU]++] = key;
    keys.swap(sorted);
  }
}

template <void (*sort)(Keys&)>
void sort_random_keys(benchmark::State& state) {
  Keys shuffled(static_cast<std::size_t>(state.range(0)));
  std::generate(shuffled.begin(), shuffled.end(), std::mt19937(1));
  Keys keys;
  while (state.KeepRunning()) {
    keys = shuffled;
    sort(keys);
    benchmark::DoNotOptimize(keys);
  }
}

BENCHMARK(sort_random_keys<insertion_sort>)->Name("insertion")->RangeMultiplier(4)->Range(4, 1024);
BENCHMARK(sort_random_keys<standard_sort>)->Name("std_sort")->RangeMultiplier(4)->Range(4, 1024);
BENCHMARK(sort_random_keys<radix_sort>)->Name("radix")->RangeMultiplier(4)->Range(4, 1024);

}  // namespace

BENCHMARK_MAIN();
