#include "evidence/gate/solo_witness.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/gate/gate.hpp"
#include "evidence/gate/layout_effects.hpp"
#include "evidence/gate/overhead.hpp"
#include "evidence/gate/pairing.hpp"
#include "evidence/gate/ratio.hpp"
#include "evidence/stats/student.hpp"
#include "evidence/stats/unpaired.hpp"

namespace assay {

SoloRatios solo_ratios(std::span<const Pair> pairs, const Metric& metric, Pairing pairing) {
  const PairedValues finely_paired = paired_values(pairs, metric, pairing);
  const LayoutEffects effects(finely_paired, logs_of_totals(finely_paired));
  const auto logs_of = [&](Pairing kind) {
    const PairedValues values = paired_values(pairs, metric, kind);
    stats::Values logs = effects.removed_from(values, logs_of_totals(values));
    std::erase_if(logs, [](double value) { return !std::isfinite(value); });
    return logs;
  };
  const stats::Values paired = logs_of(pairing);
  if (paired.empty()) return {};
  return {logs_of(Pairing::alternate), stats::median(paired)};
}

bool needs_solo_witness(const Observations& observations, Pairing pairing) {
  if (is_solo(pairing)) return false;
  if (!observations.comparison) return pairs_overhead_apart(observations);
  return traits_of(pairing).checks.solo_witness || observations.plan.min_speedup;
}

SoloWitness hear_solo_pairs(const Observations& observations, const Edition& edition, Pairing pairing,
                            std::span<const Pair> pairs) {
  if (!needs_solo_witness(observations, pairing)) return {.backs_pass = true, .backs_regression = true};
  const Plan& plan = observations.plan;
  const RelayThresholds& limits = edition.relay;
  const SoloRatios ratios = solo_ratios(pairs, plan.metric, pairing);
  const bool is_for_claim_alone = !traits_of(pairing).checks.solo_witness;
  SoloWitness witness{.backs_regression = is_for_claim_alone,
                      .figures = {{"solo_pairs", ratios.solo.size()}}};
  if (ratios.solo.size() < edition.checks.solo_pairs_to_clear) return witness;

  const double centre = stats::trimmed_mean(ratios.solo, limits.trim);
  const stats::CentreError scatter = stats::error_of_trimmed_mean(ratios.solo, limits.trim);
  const double error = std::sqrt(scatter.variance);
  const auto doubt_at = [&](double error_rate) {
    return stats::student_upper_quantile(scatter.freedom, error_rate) * error;
  };
  const double doubt = doubt_at(limits.error_rate);
  // From here on, more is worse.
  const double sign = plan.metric.higher_is_better() ? -1 : 1;
  const double solo = sign * centre;
  const double paired = sign * ratios.paired;
  const double tolerance = std::log1p(plan.allowed_worsening());
  const double most_allowed = tolerance + most_hidden_beyond_limit(limits.most_hidden, plan, edition);

  witness.refutes = std::abs(solo - paired) >
                    limits.least_difference +
                        edition.checks.most_part_of_ratio * size_of_change(paired, observations) + doubt;
  witness.suggests_slowdown = solo > most_allowed;
  witness.disputes = witness.suggests_slowdown && paired <= most_allowed && solo - paired > 2 * error;
  witness.backs_pass = solo + doubt <= most_allowed;
  // More work is there whether or not an arm is stopped. Any other cause, solo pairs have to show by
  // themselves.
  const double half_of_excess = (paired - tolerance) / 2;
  const bool is_more_work = solo_ratios(pairs, cpu_time_metric(), pairing).paired >= paired / 2;
  witness.backs_regression |= is_more_work ? paired - solo <= std::max(error, half_of_excess)
                                           : solo - doubt_at(edition.gate.error_rate) > tolerance;
  witness.figures.add({"solo_ratio", std::exp(centre)}).add({"paired_ratio", std::exp(ratios.paired)});
  return witness;
}

SoloWitness hear_solo_pairs(const Observations& observations, const Edition& edition, Pairing pairing) {
  return hear_solo_pairs(observations, edition, pairing, observations.experiment()->pairs);
}

}  // namespace assay
