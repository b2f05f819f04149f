#include "evidence/studies/sweeps/growth.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/stats/curve_fit.hpp"
#include "evidence/stats/student.hpp"

namespace assay {
namespace {

constexpr double kMostMissOfPowerLaw = 0.1;
constexpr double kLeastVisibleShare = 0.15;  // of the growing part, at the last size but one
constexpr double kLeastRangeOfThreeSizes = 10;
constexpr double kLeastBend = 0.02;
constexpr double kMostSquaresLeft = 0.25;
constexpr double kBendErrorRate = 0.01;

// Beyond six places, a slope holds only the rounding of one machine's logarithm.
double to_six_places(double slope) { return std::round(slope * 1e6) / 1e6 + 0.0; }

std::optional<double> log_of_bound(std::optional<double> bound) {
  return bound > 0 ? std::optional(std::log(*bound)) : std::nullopt;
}

class GrowthFitter {
 public:
  GrowthFitter(const stats::Values& sizes, const std::vector<Estimate>& values)
      : sizes_(sizes), values_(values), plain_(log_slope(sizes, values, 0, sizes.size())) {
    for (const Estimate& value : values) estimates_.push_back(value.estimate);
    line_ = stats::fit_line(stats::logarithms(sizes), stats::logarithms(estimates_));
  }

  Growth growth(bool may_have_fixed_cost) const {
    Growth growth{.exponent = plain_,
                  .plain_exponent = plain_.estimate,
                  .first_exponent = log_slope(sizes_, values_, 0, (sizes_.size() + 1) / 2).estimate,
                  .last_exponent = last_log_slope(sizes_, values_).estimate};
    stats::Values fitted = estimates_;
    for (std::size_t i = 0; i < fitted.size(); ++i) fitted[i] /= std::exp(line_.residuals[i]);

    if (may_have_fixed_cost && (doubles() || plain_.above(0))) {
      const stats::PowerFit power = stats::fit_power_with_offset(sizes_, estimates_);
      if (shows_fixed_cost(power)) {
        growth.fixed_cost = power.offset;
        growth.exponent = bounds_with_fixed_cost(power);
        fitted = values_of(power);
      } else if (growth.exponent.high) {  // a fixed cost may hide in the band
        const auto steepest = bounds_with_fixed_cost(power).high;
        growth.exponent.high = steepest ? std::max(growth.exponent.high, steepest) : std::nullopt;
      }
    }
    growth.is_power_law = stays_near_band(fitted, kMostMissOfPowerLaw);
    return growth;
  }

 private:
  bool doubles() const { return estimates_.back() >= 2 * estimates_.front(); }

  stats::Values values_of(const stats::PowerFit& power) const {
    stats::Values fitted = estimates_;
    for (std::size_t i = 0; i < fitted.size(); ++i) fitted[i] *= 1 - power.residuals[i];
    return fitted;
  }

  // Noise and caches bend a curve too, and with few points a third parameter fits any bend.
  bool shows_fixed_cost(const stats::PowerFit& power) const {
    const std::size_t count = sizes_.size();
    const double squares = stats::LinearFit{.residuals = power.residuals}.squares();
    const bool is_growth_visible = power.offset <= (1 - kLeastVisibleShare) * estimates_[count - 2];
    const bool is_bent =
        std::ranges::any_of(line_.residuals, [](double miss) { return std::abs(miss) > kLeastBend; });
    if (!doubles() || power.offset <= 0 || power.exponent >= stats::kSteepestPower || !is_growth_visible ||
        !is_bent || squares > kMostSquaresLeft * line_.squares())
      return false;

    const Estimate start = log_slope(sizes_, values_, 0, (count + 1) / 2);
    const Estimate end = last_log_slope(sizes_, values_);
    const bool starts_flat = start.estimate <= power.exponent / 2;
    if (count == kFewestSizesForGrowth) {
      return starts_flat && sizes_.back() >= kLeastRangeOfThreeSizes * sizes_.front() &&
             start.high.value_or(start.estimate) < end.low.value_or(end.estimate);
    }
    if (starts_flat) return true;
    const auto freedom = static_cast<double>(count - 3);
    const double critical = stats::student_upper_quantile(freedom, kBendErrorRate);
    return (line_.squares() - squares) * freedom > critical * critical * squares &&
           stays_near_band(values_of(power), kLeastBend);
  }

  // Fits again with each value at the edge of the band that steepens or flattens the fit the most: once as
  // the fit with a fixed cost sees it, and once as the line does, which it becomes where that cost is 0.
  Estimate bounds_with_fixed_cost(const stats::PowerFit& power) const {
    if (!std::ranges::all_of(values_, [](const Estimate& each) { return each.low > 0 && each.high; }))
      return {power.exponent};
    stats::Values tilt = stats::logarithms(sizes_);
    const double centre = stats::mean(tilt);
    for (double& each : tilt) each -= centre;

    double low = power.exponent;
    double high = power.exponent;
    for (const stats::Values& pull : {power.pull, tilt}) {
      for (const bool steepens : {false, true}) {
        stats::Values edge;
        for (std::size_t i = 0; i < pull.size(); ++i)
          edge.push_back((pull[i] > 0) == steepens ? *values_[i].high : *values_[i].low);
        const stats::PowerFit fit = stats::fit_power_with_offset(sizes_, edge);
        if (fit.factor <= 0) return {power.exponent};  // the band is so wide that it need not even rise
        low = std::min(low, fit.exponent);
        high = std::max(high, fit.exponent);
      }
    }
    return {power.exponent, low, high < stats::kSteepestPower ? std::optional(high) : std::nullopt};
  }

  bool stays_near_band(const stats::Values& fitted, double slack) const {
    for (std::size_t i = 0; i < fitted.size(); ++i) {
      if (fitted[i] < values_[i].low.value_or(estimates_[i]) / (1 + slack) ||
          fitted[i] > values_[i].high.value_or(estimates_[i]) * (1 + slack))
        return false;
    }
    return true;
  }

  const stats::Values& sizes_;
  const std::vector<Estimate>& values_;
  Estimate plain_;
  stats::Values estimates_;
  stats::LinearFit line_;  // through the logarithms
};

}  // namespace

std::optional<Growth> fit_growth(const stats::Values& sizes, const std::vector<Estimate>& values,
                                 bool may_have_fixed_cost) {
  if (sizes.size() < kFewestSizesForGrowth) return std::nullopt;
  return GrowthFitter(sizes, values).growth(may_have_fixed_cost);
}

Estimate log_slope(const stats::Values& sizes, const std::vector<Estimate>& values, std::size_t begin,
                   std::size_t end) {
  stats::Values x;
  std::vector<Estimate> y;
  for (std::size_t i = begin; i < end; ++i) {
    x.push_back(std::log(sizes[i]));
    y.push_back({std::log(values[i].estimate), log_of_bound(values[i].low), log_of_bound(values[i].high)});
  }
  Estimate slope = stats::bounded_slope(x, y);
  slope.estimate = to_six_places(slope.estimate);
  if (slope.low) slope.low = to_six_places(*slope.low);
  if (slope.high) slope.high = to_six_places(*slope.high);
  return slope;
}

Estimate last_log_slope(const stats::Values& sizes, const std::vector<Estimate>& values) {
  return log_slope(sizes, values, sizes.size() / 2, sizes.size());
}

Estimate reciprocal(const Estimate& value) {
  Estimate inverse{1 / value.estimate};
  if (value.high > 0) inverse.low = 1 / *value.high;
  if (value.low > 0) inverse.high = 1 / *value.low;
  return inverse;
}

Estimate scaled(const Estimate& value, double positive_factor) {
  Estimate product{value.estimate * positive_factor};
  if (value.low) product.low = *value.low * positive_factor;
  if (value.high) product.high = *value.high * positive_factor;
  return product;
}

}  // namespace assay
