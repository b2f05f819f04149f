#include "evidence/studies/ranking/stalls.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/gate/ratio.hpp"
#include "evidence/stats/descriptive.hpp"

namespace assay {
namespace {

// A pair that strays is put down to the arm that is further from its own median.
PerArm<Excess> excess_in(PerArm<stats::Values> values, Scale scale) {
  constexpr double kDeviationsOfStall = 3.5;
  constexpr double kLargestValue = 1e100;  // a stranger's observations may hold any number
  PerArm<double> medians;
  for (const Arm arm : kArms) {
    for (double& each : values[arm])
      each = scale == Scale::ratio ? std::log(each) : std::clamp(each, -kLargestValue, kLargestValue);
    medians[arm] = stats::median(values[arm]);
  }
  stats::Values gaps(values.subject.size());
  for (std::size_t i = 0; i < gaps.size(); ++i) gaps[i] = values.subject[i] - values.reference[i];
  const double typical = stats::median(gaps);
  const double noise = kDeviationsOfStall * stats::robust_deviation(gaps);

  PerArm<Excess> excess;
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    if (std::abs(gaps[i] - typical) <= noise) continue;
    const auto distance = [&](Arm arm) { return std::abs(values[arm][i] - medians[arm]); };
    const Arm arm = distance(Arm::subject) > distance(Arm::reference) ? Arm::subject : Arm::reference;
    const double beyond = arm == Arm::subject ? gaps[i] - typical : typical - gaps[i];
    const double own = scale == Scale::ratio ? std::min(bounded_exp(beyond), kLargestValue) - 1 : beyond;
    const bool is_gross = std::abs(beyond) >= (scale == Scale::ratio ? std::log(2) : std::abs(medians[arm]));
    excess[arm].sum += own;
    if (is_gross) (own > 0 ? excess[arm].squares_above : excess[arm].squares_below) += own * own;
  }
  return excess;
}

}  // namespace

PerArm<Stalls> stalls_in(const Observations& observations, Pairing pairing) {
  constexpr std::int64_t kFewestForTypical = 3;
  if (!observations.comparison) return {};
  const PairedValues paired =
      paired_values(observations.comparison->pairs, observations.plan.metric, pairing);
  const std::int64_t runs = std::ssize(paired.pairs);
  if (runs < kFewestForTypical) return {};
  const PerArm<stats::Values> values{paired.reference, paired.subject};
  const bool has_logs = std::ranges::min(paired.reference) > 0 && std::ranges::min(paired.subject) > 0;
  const PerArm<Excess> as_fraction = has_logs ? excess_in(values, Scale::ratio) : PerArm<Excess>{};
  const PerArm<Excess> in_unit = excess_in(values, Scale::difference);
  return {{runs, as_fraction.reference, in_unit.reference}, {runs, as_fraction.subject, in_unit.subject}};
}

bool can_have_slow_mode(const Metric& metric) {
  return metric.kind != MetricKind::instructions && metric.kind != MetricKind::heap;
}

}  // namespace assay
