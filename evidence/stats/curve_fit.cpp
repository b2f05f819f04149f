#include "evidence/stats/curve_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace assay::stats {
namespace {

double dot_product(const Values& a, const Values& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// Takes the multiple of `column` that is nearest to `values` out of them, and returns its factor.
double project_out(const Values& column, Values& values) {
  const double length = dot_product(column, column);
  const double factor = length > 0 ? dot_product(column, values) / length : 0;
  for (std::size_t i = 0; i < values.size(); ++i) values[i] -= factor * column[i];
  return factor;
}

// Dividing each equation by its y makes the errors relative.
class PowerProblem {
 public:
  PowerProblem(const Values& x, const Values& y) : scale_(*std::ranges::max_element(y)), ones_(y.size(), 1) {
    const double largest = *std::ranges::max_element(x);
    for (std::size_t i = 0; i < x.size(); ++i) {
      log_x_.push_back(std::log(x[i] / largest));
      weights_.push_back(scale_ / y[i]);
    }
  }

  LinearFit fit(int thousandths) const {
    const Values power = powers(thousandths);
    LinearFit both = fit_columns(weights_, power, ones_);
    if (both.first >= 0) return both;
    LinearFit without_offset{.residuals = ones_};
    without_offset.second = project_out(power, without_offset.residuals);
    return without_offset;
  }

  int best_between(int least, int most, int step) const {
    std::pair best(fit(least).squares(), least);
    for (int each = least + step; each <= most; each += step)
      best = std::min(best, std::pair(fit(each).squares(), each));
    return best.second;
  }

  PowerFit solution(int thousandths) const {
    const Values power = powers(thousandths);
    Values derivative = power;
    for (std::size_t i = 0; i < power.size(); ++i) derivative[i] *= log_x_[i];
    const LinearFit linear = fit(thousandths);
    return {linear.first * scale_, linear.second * scale_, thousandths / 1000.0, linear.residuals,
            fit_columns(weights_, power, derivative).residuals};
  }

 private:
  Values powers(int thousandths) const {
    Values column = weights_;
    for (std::size_t i = 0; i < column.size(); ++i) column[i] *= std::exp(log_x_[i] * thousandths / 1000);
    return column;
  }

  double scale_;
  Values ones_;
  Values log_x_;
  Values weights_;
};

}  // namespace

Values logarithms(Values values) {
  for (double& value : values) value = std::log(value);
  return values;
}

double LinearFit::squares() const { return dot_product(residuals, residuals); }

LinearFit fit_columns(const Values& u, const Values& v, const Values& y) {
  constexpr double kParallel = 1e-24;
  Values apart = v;
  const double shared = project_out(u, apart);
  LinearFit fit{.residuals = y};
  fit.first = project_out(u, fit.residuals);
  if (dot_product(apart, apart) > kParallel * dot_product(v, v))
    fit.second = project_out(apart, fit.residuals);
  fit.first -= fit.second * shared;
  return fit;
}

LinearFit fit_line(const Values& x, const Values& y) { return fit_columns(Values(x.size(), 1), x, y); }

Estimate bounded_slope(const Values& x, const std::vector<Estimate>& y) {
  const double centre = mean(x);
  const auto slope_of = [&](auto pick) -> std::optional<double> {
    Values picked;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const std::optional<double> value = pick(y[i], x[i] > centre);
      if (!value) return std::nullopt;
      picked.push_back(*value);
    }
    return fit_line(x, picked).second;
  };
  return {*slope_of([](const Estimate& each, bool) { return each.estimate; }),
          slope_of([](const Estimate& each, bool is_right) { return is_right ? each.low : each.high; }),
          slope_of([](const Estimate& each, bool is_right) { return is_right ? each.high : each.low; })};
}

PowerFit fit_power_with_offset(const Values& x, const Values& y) {
  constexpr int kCoarse = 50;
  constexpr int kMost = static_cast<int>(kSteepestPower) * 1000;
  const PowerProblem problem(x, y);
  const int rough = problem.best_between(kCoarse, kMost, kCoarse);
  return problem.solution(
      problem.best_between(std::max(rough - kCoarse, 1), std::min(rough + kCoarse, kMost), 1));
}

}  // namespace assay::stats
