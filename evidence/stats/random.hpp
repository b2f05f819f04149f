#pragma once

#include <cstdint>

namespace assay::stats {

// Output number `index`, from 0, of the SplitMix64 generator (Steele, Lea and Flood, 2014) started at `seed`.
// Records depend on these exact bits, which the standard library does not promise.
constexpr std::uint64_t splitmix64(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t bits = seed + (index + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

// Flip number `index` of a balanced coin: each block of two holds one head and one tail, in random order.
constexpr bool balanced_flip(std::uint64_t seed, std::uint64_t stream, std::uint64_t index) {
  return ((splitmix64(splitmix64(seed, stream), index / 2) >> 63) ^ (index % 2)) != 0;
}

}  // namespace assay::stats
