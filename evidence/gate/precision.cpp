#include "evidence/gate/precision.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/gate/measure.hpp"
#include "evidence/stats/betting.hpp"

namespace assay {

std::optional<double> precision_of(const Estimate& value) {
  if (!value.is_bounded()) return std::nullopt;
  const double reach = std::max(*value.high - value.estimate, value.estimate - *value.low);
  const double fraction = reach > 0 ? reach / std::abs(value.estimate) : 0;
  return std::isfinite(fraction) ? std::optional(fraction) : std::nullopt;
}

std::optional<double> precision_reached(const Observations& observations, const Experiment& experiment,
                                        const Metric& metric) {
  if (observations.comparison) return experiment.ratio ? precision_of(*experiment.ratio) : std::nullopt;
  stats::Values values;
  for (const Process* process : solo_processes(observations.experiment()->pairs, observations.main_arm())) {
    if (const auto value = metric_value(*process, metric, Pairing::alternate)) values.push_back(*value);
  }
  return values.empty() ? std::nullopt : precision_of(stats::quantile_interval(values, 0.5, {}));
}

bool lacks_precision(const Experiment& experiment) {
  return experiment.precision &&
         (!experiment.reached_precision || *experiment.reached_precision > *experiment.precision);
}

// An interval narrows with the square root of the pairs.
std::optional<double> more_time_for_precision(const Experiment& experiment) {
  if (!lacks_precision(experiment) || !experiment.reached_precision) return std::nullopt;
  const double shortfall = *experiment.reached_precision / *experiment.precision;
  const double seconds = experiment.duration_s * (shortfall * shortfall - 1);
  return std::isfinite(seconds) ? std::optional(seconds) : std::nullopt;
}

}  // namespace assay
