#pragma once

// What the manual's C++ fragments take for granted.

#include <algorithm>
#include <assay/timeline.hpp>
#include <numeric>
#include <vector>

#include "work.hpp"

namespace timeline = assay::timeline;

struct Request {};
struct Job {};

inline const std::vector<Job> jobs(3);
inline constexpr int id = 7;
inline constexpr int photons = 1000;
inline constexpr int hits = 10;

inline void propagate() { work(1000); }
inline void run(const Job& /*job*/) { work(1000); }

inline std::vector<int> shuffled(int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.rbegin(), numbers.rend(), 0);
  return numbers;
}

inline std::vector<int> sorted(std::vector<int> numbers) {
  std::sort(numbers.begin(), numbers.end());
  return numbers;
}
