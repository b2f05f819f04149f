#include "evidence/gate/turn_order.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/gate/measure.hpp"
#include "evidence/gate/schedule.hpp"

namespace assay {
namespace {

// A median with its standard error.
struct Typical {
  double value;
  double error;

  explicit Typical(const stats::Values& values)
      : value(stats::median(values)), error(stats::standard_error_of_median(values)) {}
};

}  // namespace

std::optional<TurnOrderCost> turn_order_cost(std::span<const Pair> pairs, std::int64_t seed,
                                             std::size_t fewest_rounds) {
  const Metric& metric = wall_time_metric();
  stats::Values neither;                      // rounds in which both arms follow the partner
  std::map<Arm, stats::Values> after_itself;  // rounds in which this arm follows itself
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    const Pair& pair = pairs[index];
    if (!traits_of(pair.pairing).compares_rounds || !is_usable(pair.reference) || !is_usable(pair.subject))
      continue;
    const stats::Values rounds = round_log_ratios(pair, metric);
    const double centre = rounds.empty() ? 0 : stats::median(rounds);
    for (std::size_t round = 1; round < rounds.size(); ++round) {
      const Arm first = first_in_round(seed, index, round);
      const Arm previous = other(first_in_round(seed, index, round - 1));
      (first == previous ? after_itself[first] : neither).push_back(rounds[round] - centre);
    }
  }
  if (std::min({neither.size(), after_itself[Arm::reference].size(), after_itself[Arm::subject].size()}) <
      fewest_rounds) {
    return std::nullopt;
  }

  const Typical plain(neither);
  const Typical reference_warm(after_itself[Arm::reference]);
  const Typical subject_warm(after_itself[Arm::subject]);
  return TurnOrderCost{reference_warm.value - plain.value, plain.value - subject_warm.value,
                       std::hypot(reference_warm.error, subject_warm.error, 2 * plain.error),
                       std::hypot(reference_warm.error, subject_warm.error) / 2};
}

}  // namespace assay
