#include "evidence/studies/history/chained_change.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/stats/unpaired.hpp"

namespace assay {
namespace {

using Spread = ChainedChange::Spread;

// A gate stops as soon as it is decided, which pulls each estimate a little the same way. So this share of
// every step's spread is taken to add up in full, and only the rest to average out.
constexpr double kSharedError = 0.25;
constexpr double kSharedScatter = 0.75;  // the same, as a share of the steps' scatter

// The distance, in units of its scale, beyond which a sub-Gaussian tail holds at most this chance.
double tail_distance(double error_rate) { return std::sqrt(-2 * std::log(error_rate)); }

std::optional<double> scale_of_bound(double estimate, std::optional<double> bound, double level) {
  if (!bound || *bound <= 0 || level < 0.5 || level >= 1) return std::nullopt;
  return std::abs(std::log(*bound) - std::log(estimate)) / tail_distance(1 - level);
}

// The same for Student's t, by Wallace's (1959) bound.
double student_distance(double error_rate, double degrees) {
  const double normal = tail_distance(error_rate);
  return std::sqrt(degrees * std::expm1(normal * normal / (degrees - 0.5)));
}

// Real differences between the steps only add to their scatter, so it bounds their noise from above.
double scatter_of(const ChainedChange& sum) {
  const auto steps = static_cast<double>(sum.steps);
  const double squared_deviations = sum.squared_log_ratios - sum.log_ratio * sum.log_ratio / steps;
  return std::sqrt(std::max(squared_deviations, 0.0) / (steps - 1));
}

// A gate that decides in few pairs has bounds far wider than its noise. A long chain shows that noise in its
// scatter, so the two ways share the error rate, and the narrower counts.
double margin_of(const ChainedChange& sum, const Spread& spread, double error_rate) {
  constexpr std::int64_t kFewestStepsForScatter = 4;
  constexpr double kLeastScatter = 0.1;  // of the spread, lest steps that agree by chance pass for exact
  const double independent = std::sqrt(std::max(spread.sum_of_squares, 0.0));
  const double shared = kSharedError * std::max(spread.sum - independent, 0.0);
  if (sum.steps < kFewestStepsForScatter) return tail_distance(error_rate) * independent + shared;

  const auto steps = static_cast<double>(sum.steps);
  const double scatter = std::max(scatter_of(sum), kLeastScatter * independent / std::sqrt(steps));
  const double by_bounds = tail_distance(error_rate / 2) * independent + shared;
  const double by_scatter = student_distance(error_rate / 2, steps - 1) * scatter * std::sqrt(steps) +
                            std::max(shared, kSharedScatter * scatter * steps);
  return std::min(by_bounds, by_scatter);
}

ChainedChange signed_sum(const ChainedChange& a, const ChainedChange& b, int sign) {
  const auto combined = [sign](const Spread& one, const Spread& other) {
    return Spread{one.sum + sign * other.sum, one.sum_of_squares + sign * other.sum_of_squares};
  };
  return {a.log_ratio + sign * b.log_ratio, combined(a.below, b.below), combined(a.above, b.above),
          a.steps + sign * b.steps, a.squared_log_ratios + sign * b.squared_log_ratios};
}

}  // namespace

Estimate ChainedChange::interval(double error_rate) const {
  return stats::exponential_of({log_ratio, log_ratio - margin_of(*this, below, error_rate),
                                log_ratio + margin_of(*this, above, error_rate)});
}

ChainedChange operator+(const ChainedChange& a, const ChainedChange& b) { return signed_sum(a, b, 1); }
ChainedChange operator-(const ChainedChange& a, const ChainedChange& b) { return signed_sum(a, b, -1); }

std::optional<ChainedChange> step_of(const Ratio& ratio) {
  if (ratio.scale != Scale::ratio || ratio.estimate <= 0) return std::nullopt;
  const double log_ratio = std::log(ratio.estimate);
  ChainedChange step{.log_ratio = log_ratio, .steps = 1, .squared_log_ratios = log_ratio * log_ratio};
  if (ratio.low == ratio.estimate && ratio.high == ratio.estimate) return step;
  const auto low = scale_of_bound(ratio.estimate, ratio.low, ratio.low_level);
  const auto high = scale_of_bound(ratio.estimate, ratio.high, ratio.high_level);
  if (!low && !high) return std::nullopt;
  // In a large suite the bound that raises an alarm needs more pairs than the one that passes.
  const double below = low ? *low : *high;
  const double above = high ? *high : *low;
  step.below = {below, below * below};
  step.above = {above, above * above};
  return step;
}

}  // namespace assay
