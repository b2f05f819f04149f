#include "evidence/sections/cpu/share_interval.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "evidence/stats/student.hpp"

namespace assay {
namespace {

constexpr double kNormalQuantile = 1.959963984540054;

// FROZEN, for FormerRules::approximate_student_t: a table, then the Cornish-Fisher series.
double approximate_student_quantile(std::size_t freedom) {
  constexpr std::array kTable{12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646, 2.3060};
  if (freedom <= kTable.size()) return kTable[freedom - 1];
  const double inverse = 1.0 / static_cast<double>(freedom);
  return kNormalQuantile + inverse * (2.37227 + inverse * (2.82250 + inverse * 2.55585));
}

// Student's 97.5% quantile. A profile asks for the same one for each of thousands of functions.
double student_quantile(std::size_t freedom, const Edition& edition) {
  if (edition.former.approximate_student_t) return approximate_student_quantile(freedom);
  thread_local std::map<std::size_t, double> known;
  const auto [entry, is_new] = known.try_emplace(freedom);
  if (is_new) entry->second = stats::student_upper_quantile(static_cast<double>(freedom), 0.025);
  return entry->second;
}

double effective_samples(std::span<const double> parts, std::span<const double> wholes, double share,
                         double samples, const Edition& edition) {
  const double total = std::accumulate(wholes.begin(), wholes.end(), 0.0);
  double squares = 0;
  std::size_t processes = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (wholes[i] == 0) continue;
    const double residual = (parts[i] - share * wholes[i]) / total;
    squares += residual * residual;
    ++processes;
  }
  if (processes < 2 || squares == 0) return samples;
  const double variance = squares * static_cast<double>(processes) / static_cast<double>(processes - 1);
  const double widening = student_quantile(processes - 1, edition) / kNormalQuantile;
  return std::min(samples, share * (1 - share) / (variance * widening * widening));
}

}  // namespace

Estimate share_interval(std::span<const double> parts, std::span<const double> wholes, double samples,
                        const Edition& edition) {
  const double total = std::accumulate(wholes.begin(), wholes.end(), 0.0);
  if (total <= 0 || samples <= 0) return {0, 0, 1};
  const double share = std::min(std::accumulate(parts.begin(), parts.end(), 0.0) / total, 1.0);
  const double n = effective_samples(parts, wholes, share, samples, edition);
  const double z_squared = kNormalQuantile * kNormalQuantile;
  const double centre = (share * n + z_squared / 2) / (n + z_squared);
  const double half_width =
      kNormalQuantile * std::sqrt(n * share * (1 - share) + z_squared / 4) / (n + z_squared);
  const double low = share == 0 ? 0 : std::clamp(centre - half_width, 0.0, share);
  const double high = share == 1 ? 1 : std::clamp(centre + half_width, share, 1.0);
  return {share, low, high};
}

}  // namespace assay
