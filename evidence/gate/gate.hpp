#pragma once

// How the chance of a wrong verdict is shared out, and how much the checks allow.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "evidence/gate/edition.hpp"
#include "evidence/observation/observations.hpp"
#include "evidence/stats/betting.hpp"

namespace assay {

// The error rates of one gate's interval. The bound that can raise an alarm shares 1% with every other gate
// of every case in the suite. The bound that can pass has 1% to itself, because a case passes only if all its
// gates do.
inline stats::ErrorRates gate_error_rates(const Observations& observations, const Edition& edition,
                                          bool higher_is_better, double share = 1) {
  const std::size_t gates = observations.plan.budgets.size() + (observations.comparison ? 1 : 0);
  const double suite_gates =
      static_cast<double>(std::max<std::int64_t>(observations.identity.suite_size, 1)) *
      std::max<std::size_t>(gates, 1);
  const double pass = edition.gate.error_rate * share;
  const double alarm = pass / suite_gates;
  if (observations.identity.ranking) return {alarm / 2, alarm / 2};  // either bound can put two in order
  return higher_is_better ? stats::ErrorRates{pass, alarm} : stats::ErrorRates{alarm, pass};
}

// The size of a log ratio, for the checks that allow for a part of it. Alternatives may be a thousand times
// apart, and a part of that would be too much.
inline double size_of_change(double log_ratio, const Observations& observations) {
  const double size = std::abs(log_ratio);
  return observations.workload.alternatives == true ? std::min(size, std::numbers::ln2) : size;
}

// How far beyond the limit the truth may lie unseen by a check that usually allows `usual`.
inline double most_hidden_beyond_limit(double usual, const Plan& plan, const Edition& edition) {
  return plan.min_speedup ? std::min(usual, *plan.min_speedup * edition.gate.most_hidden_part_of_gain)
                          : usual;
}

}  // namespace assay
