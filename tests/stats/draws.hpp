#pragma once

// Random numbers that are the same with every standard library.

#include <cmath>
#include <cstddef>
#include <numbers>

#include "evidence/stats/random.hpp"

namespace assay {

class Draws {
 public:
  explicit Draws(std::uint64_t seed) : seed_(seed) {}

  double uniform() { return ((stats::splitmix64(seed_, count_++) >> 11) + 0.5) * 0x1p-53; }
  std::size_t below(std::size_t limit) { return static_cast<std::size_t>(uniform() * limit); }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

 private:
  std::uint64_t seed_;
  std::uint64_t count_ = 0;
};

}  // namespace assay
