#include "evidence/stats/unpaired.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/stats/student.hpp"

namespace assay::stats {
namespace {

constexpr double kYuenTrim = 0.2;

}  // namespace

CentreError error_of_trimmed_mean(Values values, double fraction) {
  std::sort(values.begin(), values.end());
  const auto dropped = static_cast<std::size_t>(fraction * values.size());
  const double lowest = values[dropped];
  const double highest = values[values.size() - 1 - dropped];
  // Measured from the lowest, so that equal values have no variance at all.
  for (double& value : values) value = std::clamp(value, lowest, highest) - lowest;
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  const double kept = values.size() - 2 * dropped;
  return {squares / (kept * (kept - 1)), kept - 1};
}

double unpaired_margin(const CentreError& a, const CentreError& b, double error_rate) {
  const double variance = a.variance + b.variance;
  if (!(variance > 0)) return 0;
  const double share = a.variance / variance;
  const double freedom = 1 / (share * share / a.freedom + (1 - share) * (1 - share) / b.freedom);
  return student_upper_quantile(freedom, error_rate) * std::sqrt(variance);
}

Estimate unpaired_difference(const Values& reference, const Values& subject, double error_rate) {
  Estimate difference{trimmed_mean(subject, kYuenTrim) - trimmed_mean(reference, kYuenTrim)};
  if (reference.size() < 2 || subject.size() < 2) return difference;

  const double half_width = unpaired_margin(error_of_trimmed_mean(reference, kYuenTrim),
                                            error_of_trimmed_mean(subject, kYuenTrim), error_rate);
  difference.low = difference.estimate - half_width;
  difference.high = difference.estimate + half_width;
  return difference;
}

Estimate exponential_of(const Estimate& logarithm) {
  const auto bounded = [](double exponent) { return std::exp(std::clamp(exponent, -600.0, 600.0)); };
  Estimate result{bounded(logarithm.estimate)};
  if (logarithm.low) result.low = bounded(*logarithm.low);
  if (logarithm.high) result.high = bounded(*logarithm.high);
  return result;
}

}  // namespace assay::stats
