#include "digest.hpp"

std::uint64_t digest(std::uint64_t state, int words) {
  constexpr int kRounds = 2;
  for (int step = 0; step < kRounds * words; ++step) state = (state ^ state >> 29) * 0x9e3779b97f4a7c15 + 1;
  return state;
}
