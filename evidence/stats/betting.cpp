#include "evidence/stats/betting.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace assay::stats {
namespace {

// The stake is split over gamblers who each always bet a fixed fraction of what they have. The bold decide
// clear cases in few pairs; the timid survive noise.
struct Gambler {
  double fraction;
  double stake;
};
constexpr std::array<Gambler, 8> kGamblers{{{1, 0.45},
                                            {0.7, 0.2},
                                            {0.45, 0.14},
                                            {0.28, 0.09},
                                            {0.17, 0.055},
                                            {0.1, 0.035},
                                            {0.05, 0.02},
                                            {0.02, 0.01}}};

struct ClipChoice {
  double factor;
  double share_of_error;
};
constexpr ClipChoice kUsualClip{1, 0.5};
constexpr std::array<ClipChoice, 5> kClipChoices{
    {{1.0 / 9, 0.05}, {1.0 / 3, 0.2}, kUsualClip, {3, 0.2}, {9, 0.05}}};

double clipped(double deviation, double clip) { return std::clamp(deviation / clip, -1.0, 1.0); }

// The gamblers' total wealth, from a stake of 1, after betting that the centre is above `centre`.
double wealth_above(const Values& values, double centre, double clip) {
  constexpr std::size_t kRescaleEvery = 16;  // keeps a long product within a double's range
  std::array<double, kGamblers.size()> wealth;
  std::array<int, kGamblers.size()> exponents{};
  for (std::size_t g = 0; g < wealth.size(); ++g) wealth[g] = kGamblers[g].stake;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double outcome = clipped(values[i] - centre, clip);
    for (std::size_t g = 0; g < wealth.size(); ++g) wealth[g] *= 1 + kGamblers[g].fraction * outcome;
    if ((i + 1) % kRescaleEvery != 0) continue;
    for (std::size_t g = 0; g < wealth.size(); ++g) {
      int exponent = 0;
      wealth[g] = std::frexp(wealth[g], &exponent);
      exponents[g] += exponent;
    }
  }
  double total = 0;
  for (std::size_t g = 0; g < wealth.size(); ++g) total += std::ldexp(wealth[g], exponents[g]);
  return total;
}

// Where `holds` turns from true to false, searching a little beyond the range of `values`.
double turning_point(const Values& values, double clip, auto holds) {
  double yes = *std::min_element(values.begin(), values.end()) - 2 * clip;
  double no = *std::max_element(values.begin(), values.end()) + 2 * clip;
  for (int step = 0; step < 52; ++step) {
    const double middle = (yes + no) / 2;
    (holds(middle) ? yes : no) = middle;
  }
  return yes;
}

Values negated(Values values) {
  for (double& value : values) value = -value;
  return values;
}

// Even winning every bet, a few values cannot multiply the stake enough.
bool can_bound(std::size_t count, double error) {
  double best_wealth = 0;
  for (const auto& gambler : kGamblers) best_wealth += gambler.stake * std::pow(1 + gambler.fraction, count);
  return best_wealth * error >= 1;
}

std::optional<double> lower_bound_of_centre(const Values& values, double clip, double error) {
  if (!can_bound(values.size(), error)) return std::nullopt;
  return turning_point(values, clip,
                       [&](double centre) { return wealth_above(values, centre, clip) * error >= 1; });
}

// The middle of the range in which the clipped deviations sum to zero.
double centre_estimate(const Values& values, double clip) {
  constexpr double kRounding = 1e-12;
  const auto pull = [&](double centre) {
    double sum = 0;
    for (const double value : values) sum += clipped(value - centre, clip);
    return sum;
  };
  return (turning_point(values, clip, [&](double centre) { return pull(centre) > kRounding; }) +
          turning_point(values, clip, [&](double centre) { return pull(centre) > -kRounding; })) /
         2;
}

// Bets that fewer than `fraction` of values lie at or below a point. Given `sorted` in rising order, returns
// the value below which those bets win, if there is one.
std::optional<double> lower_bound_of_quantile(const Values& sorted, double fraction, double error) {
  // Fair odds, scaled so that neither outcome moves more than the amount bet.
  const double odds = fraction / (1 - fraction);
  const double win = std::min(odds, 1.0);
  const double lose = std::min(1 / odds, 1.0);
  const auto wins = [&](std::size_t below) {
    double wealth = 0;
    for (const auto& gambler : kGamblers) {
      const double gain = std::log1p(gambler.fraction * win) * (sorted.size() - below);
      const double loss = below == 0 ? 0 : std::log1p(-gambler.fraction * lose) * below;
      wealth += gambler.stake * std::exp(gain + loss);
    }
    return wealth * error >= 1;
  };
  std::size_t below = 0;
  while (below < sorted.size() && wins(below)) ++below;
  return below == 0 ? std::nullopt : std::optional(sorted[below - 1]);
}

}  // namespace

Estimate clipped_centre_at(const Values& values, double clip, ErrorRates errors) {
  Estimate centre{centre_estimate(values, clip), lower_bound_of_centre(values, clip, errors.low)};
  if (const auto mirrored = lower_bound_of_centre(negated(values), clip, errors.high))
    centre.high = -*mirrored;
  return centre;
}

ClippedCentre clipped_centre(const Values& values, double usual_clip, ErrorRates errors) {
  const double ideal_clip = std::max(2 * robust_deviation(values), usual_clip / 9);
  const auto misfit = [&](ClipChoice choice) {
    return std::abs(std::log(choice.factor * usual_clip / ideal_clip));
  };
  ClipChoice chosen = kUsualClip;
  for (const ClipChoice choice : kClipChoices) {
    const bool affordable =
        can_bound(values.size(), std::min(errors.low, errors.high) * choice.share_of_error);
    if (affordable && misfit(choice) < misfit(chosen)) chosen = choice;
  }
  const double clip = chosen.factor * usual_clip;
  const ErrorRates shared{errors.low * chosen.share_of_error, errors.high * chosen.share_of_error};
  return {clipped_centre_at(values, clip, shared), clip};
}

double odds_of_positive_centre(const Values& values, double usual_clip) {
  constexpr double kMostOdds = 1e100;
  double odds = 0;
  for (const ClipChoice choice : kClipChoices)
    odds += choice.share_of_error * wealth_above(values, 0, choice.factor * usual_clip);
  return std::min(odds, kMostOdds);
}

int fewest_values_for_bound(double error) {
  int count = 1;
  while (!can_bound(count, error * kUsualClip.share_of_error)) ++count;
  return count;
}

Estimate quantile_interval(Values values, double fraction, ErrorRates errors) {
  Estimate quantile{quantile_in_place(values, fraction)};
  std::sort(values.begin(), values.end());
  quantile.low = lower_bound_of_quantile(values, fraction, errors.low);
  std::reverse(values.begin(), values.end());
  if (const auto mirrored = lower_bound_of_quantile(negated(values), 1 - fraction, errors.high)) {
    quantile.high = -*mirrored;
  }
  return quantile;
}

}  // namespace assay::stats
