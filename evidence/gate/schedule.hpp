#pragma once

// Which arm goes first, as a function of the seed. Solo pairs, finely paired ones, warm-ups and each lockstep
// pair's rounds draw from streams of their own, so that each is balanced by itself.

#include "evidence/observation/experiment.hpp"

namespace assay {

Arm first_in_warmup(std::int64_t seed, std::size_t index);

// `index` counts the earlier pairs of the same pairing.
Arm first_in_pair(std::int64_t seed, Pairing pairing, std::size_t index);

// `pair_index` is the pair's place among all of the experiment's pairs.
Arm first_in_round(std::int64_t seed, std::size_t pair_index, std::size_t round);

// In matched layouts, the bytes by which both of a pair's processes have their stack and their heap moved.
struct Offsets {
  int stack = 0;
  int heap = 0;
};
Offsets offsets_of_pair(std::int64_t seed, std::size_t pair_index);

// Throws Error naming the first pair whose order does not follow from the seed, or whose layout was not
// linked.
void check_schedule(const ExperimentLog& log, std::int64_t seed);

}  // namespace assay
