#include "evidence/sections/causal/disturbance.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/stats/descriptive.hpp"

namespace assay {
namespace {

constexpr std::size_t kFewestToJudge = 5;
constexpr double kClipInMedianResiduals = 2;
constexpr double kSmallestClip = 0.01;
constexpr int kReweightings = 20;

// Each per visit.
struct PairGain {
  double gain_ns = 0;
  double delay_ns = 0;
  double length_ns = 0;  // of the shorter window

  double residual(double slope) const { return std::abs(gain_ns - slope * delay_ns) / length_ns; }
};

std::vector<PairGain> pair_gains(const std::vector<UnitExperiment>& experiments) {
  std::vector<PairGain> gains;
  for (const UnitExperiment& each : experiments) {
    const auto per_visit = [](const CausalWindow& window, std::int64_t time_ns) {
      return static_cast<double>(time_ns) / static_cast<double>(std::max<std::int64_t>(window.visits[0], 1));
    };
    const CausalWindow& baseline = each.experiment->baseline;
    const CausalWindow& sped_up = each.experiment->sped_up;
    const double baseline_ns = per_visit(baseline, baseline.real_ns);
    const double real_ns = per_visit(sped_up, sped_up.real_ns);
    const double delay_ns = per_visit(sped_up, sped_up.delay_ns);
    gains.push_back(
        {baseline_ns - real_ns + delay_ns, delay_ns, std::max(std::min(baseline_ns, real_ns), 1e-6)});
  }
  return gains;
}

// The slope that half of the delay lies above. Absent if there is no delay.
std::optional<double> median_slope(std::vector<PairGain> gains) {
  std::erase_if(gains, [](const PairGain& each) { return each.delay_ns <= 0; });
  const auto slope = [](const PairGain& each) { return each.gain_ns / each.delay_ns; };
  std::stable_sort(gains.begin(), gains.end(),
                   [&](const auto& a, const auto& b) { return slope(a) < slope(b); });
  double left = 0;
  for (const PairGain& each : gains) left += each.delay_ns / each.length_ns / 2;
  for (const PairGain& each : gains) {
    left -= each.delay_ns / each.length_ns;
    if (left <= 0) return slope(each);
  }
  return std::nullopt;
}

double clip_for(const std::vector<PairGain>& gains, double slope) {
  stats::Values residuals;
  for (const PairGain& each : gains) residuals.push_back(each.residual(slope));
  return std::max(kClipInMedianResiduals * stats::median(residuals), kSmallestClip);
}

}  // namespace

DisturbanceWeights weigh_disturbances(const std::vector<UnitExperiment>& experiments) {
  DisturbanceWeights result{std::vector<double>(experiments.size(), 1)};
  const std::vector<PairGain> gains = pair_gains(experiments);
  auto slope = median_slope(gains);
  if (!slope || gains.size() < kFewestToJudge) return result;

  const double clip = clip_for(gains, *slope);
  for (int round = 0; round < kReweightings; ++round) {
    double gain_ns = 0;
    double delay_ns = 0;
    for (std::size_t i = 0; i < gains.size(); ++i) {
      result.weights[i] = clip / std::max(gains[i].residual(*slope), clip);
      gain_ns += result.weights[i] * gains[i].gain_ns;
      delay_ns += result.weights[i] * gains[i].delay_ns;
    }
    if (delay_ns > 0) slope = gain_ns / delay_ns;
  }
  // Only the experiments within the clip hold the estimate in place, and the clip was fitted to them.
  double all = 0;
  for (const double weight : result.weights) all += weight;
  const auto within = std::count(result.weights.begin(), result.weights.end(), 1.0);
  if (within < std::ssize(gains)) result.widening = all / std::max(static_cast<double>(within - 1), 1.0);
  return result;
}

}  // namespace assay
