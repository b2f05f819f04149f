// Three sorts at six sizes: the sweep that the manual shows.

#include <benchmark/benchmark.h>

#include <array>
#include <numeric>

#include "bench/sweeps/counted_work.hpp"

namespace {

using Numbers = std::vector<std::uint32_t>;

void insertion_sort(Numbers& numbers) {
  for (std::size_t sorted = 1; sorted < numbers.size(); ++sorted) {
    const std::uint32_t next = numbers[sorted];
    std::size_t at = sorted;
    for (; at > 0 && numbers[at - 1] > next; --at) numbers[at] = numbers[at - 1];
    numbers[at] = next;
  }
}

void standard_sort(Numbers& numbers) { std::sort(numbers.begin(), numbers.end()); }

void radix_sort(Numbers& numbers) {
  Numbers moved(numbers.size());
  for (int shift = 0; shift < 32; shift += 8) {
    std::array<std::size_t, 256> starts{};
    for (const std::uint32_t number : numbers) ++starts[number >> shift & 255];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});
    for (const std::uint32_t number : numbers) moved[starts[number >> shift & 255]++] = number;
    numbers.swap(moved);
  }
}

template <auto sort>
void sort_fresh_numbers(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    Numbers numbers = growth::random_numbers(state.range(0));
    sort(numbers);
    growth::result = numbers[0];
  }
}

BENCHMARK(sort_fresh_numbers<insertion_sort>)->Name("insertion")->RangeMultiplier(4)->Range(4, 4096);
BENCHMARK(sort_fresh_numbers<standard_sort>)->Name("std_sort")->RangeMultiplier(4)->Range(4, 4096);
BENCHMARK(sort_fresh_numbers<radix_sort>)->Name("radix")->RangeMultiplier(4)->Range(4, 4096);

}  // namespace

BENCHMARK_MAIN();
