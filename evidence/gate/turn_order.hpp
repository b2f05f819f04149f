#pragma once

// In lockstep a turn follows either the partner's turn or the arm's own. If that matters, the arms evict each
// other's data, or what the CPU has learnt about their branches.

#include <span>

#include "evidence/observation/experiment.hpp"

namespace assay {

// How much longer each arm's turn takes after the partner's, as the log of a ratio.
struct TurnOrderCost {
  double reference = 0;
  double subject = 0;
  double error_of_difference = 0;  // standard errors
  double error_of_mean = 0;

  double mean() const { return (reference + subject) / 2; }
};

// From the lockstep pairs among `pairs`, which are numbered from 0 in the schedule of `seed`. Absent unless
// each order occurred in `fewest_rounds` rounds.
std::optional<TurnOrderCost> turn_order_cost(std::span<const Pair> pairs, std::int64_t seed,
                                             std::size_t fewest_rounds);

}  // namespace assay
