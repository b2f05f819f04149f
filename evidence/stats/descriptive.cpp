#include "evidence/stats/descriptive.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace assay::stats {

double mean(const Values& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

double quantile_in_place(Values& values, double fraction) {
  const double position = fraction * (values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(position);
  std::nth_element(values.begin(), below, values.end());
  if (below + 1 == values.end()) return *below;
  const double above = *std::min_element(below + 1, values.end());
  return *below + (position - std::floor(position)) * (above - *below);
}

double median(Values values) { return quantile_in_place(values, 0.5); }

double trimmed_mean(Values values, double fraction) {
  std::sort(values.begin(), values.end());
  const auto dropped = static_cast<std::ptrdiff_t>(fraction * values.size());
  return mean({values.begin() + dropped, values.end() - dropped});
}

double robust_deviation(Values values) {
  constexpr double kNormalScale = 1.482602218505602;
  const double centre = quantile_in_place(values, 0.5);
  for (double& value : values) value = std::abs(value - centre);
  return kNormalScale * quantile_in_place(values, 0.5);
}

double standard_error_of_median(const Values& values) {
  return std::sqrt(std::numbers::pi / 2 / values.size()) * robust_deviation(values);
}

}  // namespace assay::stats
