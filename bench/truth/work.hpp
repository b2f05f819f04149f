#pragma once

// The work that the ground-truth workloads do: they advance a linear congruential generator. An optimised
// variant takes several steps with each multiplication, and so arrives at the same number sooner. Each
// multiplication waits for the one before, which keeps the functions' times in proportion while a neighbour
// on the core comes and goes.

#include <cstdint>

namespace truth {

using State = std::uint64_t;

// `stride` steps of the generator, as one.
struct Leap {
  State multiplier = 1;
  State increment = 0;
  int stride = 0;
};

inline Leap leap_of(int stride) {
  constexpr State kMultiplier = 6364136223846793005;
  constexpr State kIncrement = 1442695040888963407;
  Leap leap;
  for (; leap.stride < stride; ++leap.stride) {
    leap.multiplier *= kMultiplier;
    leap.increment = leap.increment * kMultiplier + kIncrement;
  }
  return leap;
}

// About a microsecond at 2 GHz. Every stride up to 6 divides it.
inline constexpr int kStepsPerUnit = 480;

}  // namespace truth

// Advances `state` by `units` of work. It is a macro so that the time belongs to the line that uses it; the
// lines of an inlined function would be shared by all its callers.
#define TRUTH_WORK(state, units, leap)                                                  \
  for (int left = (units) * ::truth::kStepsPerUnit / (leap).stride; left > 0; --left) { \
    (state) = (state) * (leap).multiplier + (leap).increment;                           \
    asm volatile("" : "+r"(state));                                                     \
  }
