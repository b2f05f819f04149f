// CASES benchmarks, taken in turn from eight kinds of CPU-bound code. Each case has machine code of its own.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <random>
#include <string>
#include <utility>
#include <vector>

#ifndef CASES
#define CASES 8
#endif
#ifndef ROUNDS
#define ROUNDS 1
#endif

namespace {

using Words = std::vector<std::uint32_t>;

constexpr std::array kKindNames{"hash", "scan", "histogram", "search", "gcd", "matrix", "varint", "distance"};

template <int Case>
std::uint64_t hash(const Words& words) {
  std::uint64_t state = Case;
  for (const auto word : words) state = (state ^ word) * 0x100000001b3;
  return state;
}

template <int Case>
std::uint64_t scan(const Words& words) {
  std::size_t at = 0;
  while (at < words.size() && words[at] != Case) ++at;
  return at;
}

template <int Case>
std::uint64_t histogram(const Words& words) {
  std::array<std::uint32_t, 256> counts{};
  for (const auto word : words) ++counts[(word + Case) & 255];
  return *std::max_element(counts.begin(), counts.end());
}

template <int Case>
std::uint64_t search(const Words& words) {
  std::uint64_t total = 0;
  for (const auto word : words) {
    std::uint32_t root = 0;
    for (std::uint32_t bit = 1 << 15; bit != 0; bit >>= 1) {
      root |= (root | bit) * (root | bit) <= word + Case ? bit : 0;
    }
    total += root;
  }
  return total;
}

template <int Case>
std::uint64_t gcd(const Words& words) {
  std::uint64_t total = 0;
  for (std::size_t i = 1; i < words.size() / 8; ++i) total += std::gcd(words[i - 1] + Case, words[i]);
  return total;
}

template <int Case>
std::uint64_t matrix(const Words& words) {
  constexpr std::size_t kSide = 24;
  std::array<float, kSide * kSide> product{};
  for (std::size_t i = 0; i < kSide; ++i) {
    for (std::size_t k = 0; k < kSide; ++k) {
      const auto factor = static_cast<float>(words[i * kSide + k] & 255) + Case;
      for (std::size_t j = 0; j < kSide; ++j) product[i * kSide + j] += factor * (words[k * kSide + j] & 255);
    }
  }
  return static_cast<std::uint64_t>(std::accumulate(product.begin(), product.end(), 0.0F));
}

template <int Case>
std::uint64_t varint(const Words& words) {
  std::array<std::uint8_t, 8192> bytes;
  std::size_t size = 0;
  for (const auto word : words) {
    std::uint32_t rest = word + Case;
    for (; rest >= 128; rest >>= 7) bytes[size++] = rest | 128;
    bytes[size++] = rest;
  }
  benchmark::DoNotOptimize(bytes);
  return size;
}

template <int Case>
std::uint64_t distance(const Words& words) {
  std::array<int, 65> row;
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 0; i < 64; ++i) {
    int diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const int cost = (words[i] + Case) % 4 == words[64 + j] % 4 ? 0 : 1;
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + cost}));
    }
  }
  return row.back();
}

using Kernel = std::uint64_t (*)(const Words&);

template <int Case>
constexpr Kernel kernel_of() {
  return std::array<Kernel, kKindNames.size()>{
      hash<Case>, scan<Case>,   histogram<Case>, search<Case>,
      gcd<Case>,  matrix<Case>, varint<Case>,    distance<Case>}[Case % kKindNames.size()];
}

// Read when it runs, so that its value changes no instruction.
volatile int rounds = ROUNDS;

void run_kernel(benchmark::State& state, Kernel kernel) {
  Words words(1024);
  std::generate(words.begin(), words.end(), std::mt19937());
  while (state.KeepRunning()) {
    for (int round = rounds; round > 0; --round) benchmark::DoNotOptimize(kernel(words));
  }
}

template <int... Case>
bool register_cases(std::integer_sequence<int, Case...>) {
  constexpr std::array<Kernel, sizeof...(Case)> kKernels{kernel_of<Case>()...};
  for (std::size_t i = 0; i < kKernels.size(); ++i) {
    const std::string name = kKindNames[i % kKindNames.size()] + ("/" + std::to_string(i));
    benchmark::RegisterBenchmark(name.c_str(), run_kernel, kKernels[i]);
  }
  return true;
}

[[maybe_unused]] const bool kRegistered = register_cases(std::make_integer_sequence<int, CASES>());

}  // namespace
