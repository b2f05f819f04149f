#include "evidence/report/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evidence/base/units.hpp"
#include "evidence/stats/descriptive.hpp"

namespace assay {
namespace {

constexpr std::size_t kMostTicks = 6;
constexpr double kLeastRatioOnAxis = 1.05;  // so that noise looks flat

std::vector<double> evenly_spaced_ticks(double low, double high, bool of_bytes) {
  const double least_step = (high - low) / (kMostTicks - 1);
  const double magnitude = std::pow(10, std::floor(std::log10(least_step)));
  double step = std::exp2(std::ceil(std::log2(least_step)));
  for (const double factor : {10, 5, 2, 1}) {
    if (!of_bytes && factor * magnitude >= least_step) step = factor * magnitude;
  }
  std::vector<double> ticks;
  for (std::size_t i = 0; i < kMostTicks; ++i) {
    const double value = (std::ceil(low / step) + static_cast<double>(i)) * step + 0.0;
    if (value <= high) ticks.push_back(value);
  }
  return ticks;
}

// The densest of some series of round values that has few enough.
std::vector<double> multiplying_ticks(double low, double high, bool of_bytes) {
  const double base = of_bytes ? 2 : 10;
  const double first = std::floor(std::log(low) / std::log(base));
  const double span = std::min(std::ceil(std::log(high) / std::log(base)) - first, 2200.0);
  const auto series = [&](const std::vector<double>& factors, int stride) {
    std::vector<double> ticks;
    for (int power = 0; power <= span; ++power) {
      for (const double factor : factors) {
        const double value = factor * std::pow(base, first + power);
        if (std::fmod(first + power, stride) == 0 && value >= low && value <= high) ticks.push_back(value);
      }
    }
    return ticks;
  };
  std::vector<double> ticks = of_bytes ? series({1}, 1) : series({1, 2, 5}, 1);
  if (!of_bytes && ticks.size() > kMostTicks) ticks = series({1, 3}, 1);
  for (int stride = 1; ticks.size() > kMostTicks; ++stride) ticks = series({1}, stride);
  return ticks;
}

ChartAxis axis_of_sizes(const stats::Values& sizes) {
  const ChartAxis linear(sizes.front(), sizes.back(), false);
  if (sizes.front() <= 0) return linear;
  const ChartAxis logarithmic(sizes.front(), sizes.back(), true);
  const double middle = stats::median(sizes);
  const bool is_more_even =
      std::abs(logarithmic.position(middle) - 0.5) < std::abs(linear.position(middle) - 0.5);
  return is_more_even && sizes.size() > 2 ? logarithmic : linear;
}

// A few wide intervals are cut off, or they would flatten every curve.
ChartAxis axis_of_values(const Chart& chart) {
  stats::Values estimates;
  stats::Values bounds;
  for (const ChartLine& line : chart.lines) {
    for (const ChartPoint& point : line.points) {
      const Estimate& value = point.value;
      estimates.push_back(value.estimate);
      bounds.insert(bounds.end(), {value.low.value_or(value.estimate), value.high.value_or(value.estimate)});
    }
  }
  for (const ChartPoint& point : chart.guide) estimates.push_back(point.value.estimate);
  if (chart.kind == ChartValues::ratio) estimates.push_back(kLeastRatioOnAxis);
  const double least = *std::ranges::min_element(estimates);
  const double most = *std::ranges::max_element(estimates);
  const double rise_for_log = chart.kind == ChartValues::ratio ? 1 : chart.x.is_logarithmic() ? 3 : 100;
  const bool is_log = least > 0 && most > rise_for_log * least;

  const auto forward = [&](double value) { return is_log ? std::log(std::max(value, least / 2)) : value; };
  const double extent = std::max(forward(most) - forward(least), is_log ? 0 : std::abs(most) * 0.1);
  const double margin = extent > 0 ? extent * 0.04 : 1;
  double low =
      std::clamp(forward(*std::ranges::min_element(bounds)), forward(least) - extent, forward(least)) -
      margin;
  const double high =
      std::clamp(forward(*std::ranges::max_element(bounds)), forward(most), forward(most) + extent) + margin;
  if (!is_log && least >= 0 && low < high / 4) low = 0;
  return is_log ? ChartAxis(std::exp(low), std::exp(high), true) : ChartAxis(low, high, false);
}

std::vector<ChartPoint> guide_of(const Chart& chart, const stats::Values& sizes) {
  std::vector<ChartPoint> guide;
  if (chart.kind == ChartValues::amount) return guide;
  for (const double size : sizes)
    guide.push_back({"", size, {chart.kind == ChartValues::speedup ? size / sizes.front() : 1}});
  return guide;
}

std::string tick_label(const Chart& chart, double value, bool has_factors) {
  if (chart.kind == ChartValues::amount) return chart.format(value);
  if (chart.kind == ChartValues::speedup || has_factors) return fmt::format("{:.4g}x", value);
  return std::abs(value - 1) < 1e-9 ? "0%" : fmt::format("{:+.3g}%", (value - 1) * 100);
}

}  // namespace

double ChartAxis::position(double value) const {
  const double part =
      is_log_ ? std::log(value / low_) / std::log(high_ / low_) : (value - low_) / (high_ - low_);
  return part > 0 ? std::min(part, 1.0) : 0;  // also where it is no number
}

std::vector<double> ChartAxis::round_values(bool of_bytes) const {
  if (!std::isfinite(high_ - low_) || high_ <= low_ || (is_log_ && low_ <= 0)) return {};
  return is_log_ && high_ > 8 * low_ ? multiplying_ticks(low_, high_, of_bytes)
                                     : evenly_spaced_ticks(low_, high_, of_bytes);
}

std::string Chart::format(double value) const {
  if (kind == ChartValues::amount) return format_value(value, unit);
  return kind == ChartValues::ratio ? format_factor(value) : fmt::format("{:.2f}x", value);
}

std::string Chart::reading(const Estimate& value) const {
  if (!value.is_bounded() || value.low == value.high) return format(value.estimate);
  return fmt::format("{} ({} to {})", format(value.estimate), format(*value.low), format(*value.high));
}

Chart lay_out_chart(Chart chart) {
  std::map<double, std::string> labels;
  for (const ChartLine& line : chart.lines) {
    for (const ChartPoint& point : line.points) labels.emplace(point.size, point.at);
  }
  stats::Values sizes;
  for (const auto& entry : labels) sizes.push_back(entry.first);
  chart.x = axis_of_sizes(sizes);
  for (const auto& [size, label] : labels) chart.x_ticks.push_back({chart.x.position(size), label});
  chart.guide = guide_of(chart, sizes);
  chart.y = axis_of_values(chart);
  const std::vector<double> values =
      chart.y.round_values(chart.kind == ChartValues::amount && chart.unit == Unit::bytes);
  const bool has_factors = !values.empty() && (values.back() > 2 || values.front() < 0.2);
  for (const double value : values)
    chart.y_ticks.push_back({chart.y.position(value), tick_label(chart, value, has_factors)});
  return chart;
}

std::string format_factor(double ratio) {
  if (ratio < 2) return format_change(ratio);
  return fmt::format("{:.{}f}x", ratio, ratio < 9.995 ? 2 : ratio < 99.95 ? 1 : 0);
}

}  // namespace assay
