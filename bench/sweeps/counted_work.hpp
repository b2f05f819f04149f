#pragma once

// Each kind of work makes `n` random numbers, and returns how many operations it then did on them.

#include <algorithm>
#include <cstdint>
#include <vector>

namespace growth {

inline volatile std::uint64_t result = 0;

inline std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  return (bits ^ bits >> 27) * 0x94D049BB133111EB;
}

// Fresh ones each time, so that no branch predictor learns them.
inline std::vector<std::uint32_t> random_numbers(std::int64_t n) {
  static std::uint64_t index = 0;
  std::vector<std::uint32_t> numbers(n);
  for (auto& number : numbers) number = mix(++index) >> 32;
  return numbers;
}

// A checksum; an operation is a step of it.
inline std::int64_t linear(std::int64_t n) {
  std::uint64_t sum = 0;
  for (const std::uint32_t number : random_numbers(n)) sum = mix(sum + number);
  result = sum;
  return n;
}

// A sort; an operation is a comparison.
inline std::int64_t n_log_n(std::int64_t n) {
  auto numbers = random_numbers(n);
  std::int64_t comparisons = 0;
  std::sort(numbers.begin(), numbers.end(), [&](auto a, auto b) {
    ++comparisons;
    return a < b;
  });
  result = numbers.empty() ? 0 : numbers[0];
  return comparisons;
}

// A count of inversions; an operation is a pair.
inline std::int64_t quadratic(std::int64_t n) {
  const auto numbers = random_numbers(n);
  std::uint64_t inversions = 0;
  for (std::int64_t i = 0; i < n; ++i) {
    for (std::int64_t j = 0; j < i; ++j) inversions += numbers[j] > numbers[i] ? 1 : 0;
  }
  result = inversions;
  return n * (n - 1) / 2;
}

}  // namespace growth
