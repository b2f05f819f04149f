#include "evidence/history/chained_change.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/stats/unpaired.hpp"

namespace assay {
namespace {

using Spread = ChainedChange::Spread;

// A gate stops as soon as it is decided, which pulls each estimate a little the same way. So this share of
// every step's spread is taken to add up in full, and only the rest to average out.
constexpr double kSharedError = 0.25;

// The distance, in units of its scale, beyond which a sub-Gaussian tail holds at most this chance.
double tail_distance(double error_rate) { return std::sqrt(-2 * std::log(error_rate)); }

std::optional<double> scale_of_bound(double estimate, std::optional<double> bound, double level) {
  if (!bound || *bound <= 0 || level < 0.5 || level >= 1) return std::nullopt;
  return std::abs(std::log(*bound) - std::log(estimate)) / tail_distance(1 - level);
}

double margin_of(const Spread& spread, double error_rate) {
  const double independent = std::sqrt(std::max(spread.sum_of_squares, 0.0));
  return tail_distance(error_rate) * independent + kSharedError * std::max(spread.sum - independent, 0.0);
}

ChainedChange signed_sum(const ChainedChange& a, const ChainedChange& b, int sign) {
  const auto combined = [sign](const Spread& one, const Spread& other) {
    return Spread{one.sum + sign * other.sum, one.sum_of_squares + sign * other.sum_of_squares};
  };
  return {a.log_ratio + sign * b.log_ratio, combined(a.below, b.below), combined(a.above, b.above),
          a.steps + sign * b.steps};
}

}  // namespace

Estimate ChainedChange::interval(double error_rate) const {
  return stats::exponential_of(
      {log_ratio, log_ratio - margin_of(below, error_rate), log_ratio + margin_of(above, error_rate)});
}

ChainedChange operator+(const ChainedChange& a, const ChainedChange& b) { return signed_sum(a, b, 1); }
ChainedChange operator-(const ChainedChange& a, const ChainedChange& b) { return signed_sum(a, b, -1); }

std::optional<ChainedChange> step_of(const Ratio& ratio) {
  if (ratio.scale != Scale::ratio || ratio.estimate <= 0) return std::nullopt;
  if (ratio.low == ratio.estimate && ratio.high == ratio.estimate)
    return ChainedChange{.log_ratio = std::log(ratio.estimate), .steps = 1};
  const auto low = scale_of_bound(ratio.estimate, ratio.low, ratio.low_level);
  const auto high = scale_of_bound(ratio.estimate, ratio.high, ratio.high_level);
  if (!low && !high) return std::nullopt;
  // In a large suite the bound that raises an alarm needs more pairs than the one that passes.
  const double below = low ? *low : *high;
  const double above = high ? *high : *low;
  return ChainedChange{std::log(ratio.estimate), {below, below * below}, {above, above * above}, 1};
}

}  // namespace assay
