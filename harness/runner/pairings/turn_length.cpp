#include "harness/runner/pairings/turn_length.hpp"

#include <cmath>

#include "evidence/gate/turn_order.hpp"

namespace assay {

bool needs_long_turns(std::int64_t seed, const std::function<Pair(std::size_t index)>& run_trial) {
  // Well below the 10% that condemns a pairing, since the cost changes with what else the core runs.
  constexpr double kMostCost = 0.04;
  constexpr std::size_t kMostTrials = 3;
  constexpr std::size_t kFewestRounds = 6;
  std::vector<Pair> trials;
  std::optional<TurnOrderCost> cost;
  while (trials.size() < kMostTrials) {
    trials.push_back(run_trial(trials.size()));
    cost = turn_order_cost(trials, seed, kFewestRounds);
    if (cost && std::abs(cost->mean() - kMostCost) > 2 * cost->error_of_mean) break;
  }
  return cost && cost->mean() > kMostCost;
}

}  // namespace assay
