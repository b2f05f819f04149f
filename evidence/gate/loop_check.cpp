#include "evidence/gate/loop_check.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/gate/gate.hpp"
#include "evidence/gate/layout_effects.hpp"
#include "evidence/gate/measure.hpp"
#include "evidence/gate/pairing_choice.hpp"
#include "evidence/gate/ratio.hpp"
#include "evidence/gate/validity.hpp"

namespace assay {
namespace {

// Logs of unbroken over restarted readings, by which the checks stand or fall.
struct Gaps {
  stats::Values values;

  // The gap that all of them have at least; 0 if they lie on both sides.
  double shared() const {
    const auto [least, most] = std::ranges::minmax(values);
    return least > 0 ? least : std::min(most, 0.0);
  }
};

bool is_checkable(const Pair& pair, const Observations& observations) {
  return is_usable(pair[observations.main_arm()]) && (!observations.comparison || is_usable(pair.reference));
}

double log_time_per_call(const Process& process, const Metric& metric, Pairing pairing) {
  constexpr double kLeastNs = 1e-6;
  return std::log(std::max(metric_value(process, metric, pairing).value_or(0), kLeastNs));
}

const Metric& checked_metric(const Observations& observations) {
  return observations.plan.metric.is_time() ? observations.plan.metric : wall_time_metric();
}

// A pairing on one core that reads CPU time is blind to waiting and to parallel work, and the solo runs that
// look for these were brief too.
bool may_have_missed_something(const Pair& check, const Observations& observations, const Edition& edition) {
  const PairingTraits traits = traits_of(check.pairing);
  const bool misses_waits =
      traits.time_basis == TimeBasis::cpu && observations.plan.metric.kind != MetricKind::cpu_time;
  return traits.shares_core && std::ranges::any_of(kArms, [&](Arm arm) {
           const Turn timed = timed_part(*check[arm]);
           return (misses_waits && timed.waits > 0) || check[arm]->other_threads_cpu_ns.value_or(0) >
                                                           edition.checks.most_off_main_thread * timed.cpu_ns;
         });
}

// The medians of each so many values in a row.
stats::Values running_medians(const stats::Values& values, std::size_t width) {
  if (values.size() <= width) return values;
  stats::Values medians;
  for (auto first = values.begin(); values.end() - first >= static_cast<std::ptrdiff_t>(width); ++first)
    medians.push_back(stats::median(stats::Values(first, first + static_cast<std::ptrdiff_t>(width))));
  return medians;
}

// A machine's speed drifts, so a time counts as different only as far as it lies outside those that restarted
// loops have kept up for a while.
Gaps gaps_in_time(const Observations& observations, const Edition& edition,
                  const std::vector<const Pair*>& checks, Arm arm) {
  const ExperimentLog& log = *observations.experiment();
  const Metric& metric = checked_metric(observations);
  stats::Values restarted;
  for (const auto* pairs : {&log.warmups, &log.pairs}) {
    for (const Pair& pair : *pairs) {
      if (is_usable(pair[arm])) restarted.push_back(log_time_per_call(*pair[arm], metric, pair.pairing));
    }
  }
  if (restarted.empty()) return {{0}};
  const auto [low, high] =
      std::ranges::minmax(running_medians(restarted, edition.loops.pairs_that_show_a_speed));
  Gaps gaps;
  for (const Pair* check : checks) {
    const double unbroken = log_time_per_call(*(*check)[arm], metric, check->pairing);
    gaps.values.push_back(unbroken - std::clamp(unbroken, low, high));
  }
  return gaps;
}

// The restarted pairs that shared a core as the checks did, even if `auto` fell back later.
struct RestartedRatios {
  stats::Values logs;  // without the effects
  LayoutEffects effects;
};

RestartedRatios finely_paired_ratios(const Observations& observations, const Edition& edition) {
  const ExperimentLog& log = *observations.experiment();
  const auto fine = std::ranges::find_if(log.pairs, [](const Pair& pair) { return !is_solo(pair.pairing); });
  if (fine == log.pairs.end()) return {{}, {{}, {}}};
  const Metric& metric = checked_metric(observations);
  const PairedValues values = paired_values(log.pairs, metric, fine->pairing);
  stats::Values logs = pair_log_ratios(log, values, metric, fine->pairing, edition);
  const LayoutEffects effects(values, logs);
  logs = effects.removed_from(values, logs);
  std::erase_if(logs, [](double value) { return !std::isfinite(value); });
  return {logs, effects};
}

void check_ratio(const Observations& observations, const Edition& edition, const Experiment& experiment,
                 const std::vector<const Pair*>& checks, LoopCheck& result) {
  const LoopThresholds& limits = edition.loops;
  const auto [restarted, effects] = finely_paired_ratios(observations, edition);
  if (restarted.empty() || !experiment.ratio || experiment.ratio->scale != Scale::ratio) {
    result.agrees = false;
    return;
  }
  const double centre = stats::median(restarted);
  const Metric& metric = checked_metric(observations);
  Gaps gaps;
  for (const Pair* check : checks) {
    gaps.values.push_back(log_time_per_call(*check->subject, metric, check->pairing) -
                          log_time_per_call(*check->reference, metric, check->pairing) -
                          effects.of(check->layout) - centre);
  }
  // A few pairs often show less than their true scatter.
  const double restarted_noise = stats::robust_deviation(restarted) * (1 + 2 / std::sqrt(restarted.size()));
  const double noise = std::max(
      {limits.least_noise, restarted_noise, checks.size() >= 3 ? stats::robust_deviation(gaps.values) : 0});
  const double doubt = limits.standard_errors * noise / std::sqrt(checks.size());
  const double allowed = doubt + (observations.identity.ranking
                                      ? allowed_loop_gap_in_ranking(centre, edition)
                                      : limits.allowed_part_of_change * size_of_change(centre, observations));
  const double gap = stats::median(gaps.values);
  result.figures.add({"restarted_ratio", std::exp(centre)}).add({"unbroken_ratio", std::exp(centre + gap)});
  result.unbroken_ratio = {bounded_exp(centre + gap), bounded_exp(centre + gap - doubt),
                           bounded_exp(centre + gap + doubt)};
  result.agrees &= std::abs(gap) <= allowed;
  // A reading or two may be hiccups, unless they are far out. Further checks cost little: if they refute,
  // they are the first pairs of the unbroken experiment.
  const double margin = checks.size() + 1 < limits.checks_to_settle ? limits.far_out_in_ratio : 0;
  result.refutes |= checks.size() >= limits.checks_to_settle ? std::abs(gap) > allowed
                                                             : std::abs(gaps.shared()) > allowed + margin;

  // The change that unbroken loops would give, beyond the tolerance.
  const double sign = experiment.higher_is_better ? -1 : 1;
  const double excess =
      sign * (std::log(experiment.ratio->estimate) + gap) - std::log1p(experiment.allowed_worsening());
  result.backs_pass = excess <= 0 && excess + doubt <= most_hidden_beyond_limit(limits.most_hidden,
                                                                                observations.plan, edition);
  result.backs_regression = excess > 0 && excess - doubt >= -limits.most_hidden;
}

}  // namespace

bool ran_as_written(const ExperimentLog& log, const Edition& edition) {
  return edition.former.restarted_loops_are_trusted || log.loops == Loops::unbroken ||
         log.timing == Timing::process || log.timing == Timing::imported;
}

LoopCheck check_loops(const Observations& observations, const Edition& edition,
                      const Experiment& experiment) {
  const ExperimentLog& log = *observations.experiment();
  if (ran_as_written(log, edition)) return {.agrees = true, .backs_pass = true, .backs_regression = true};
  std::vector<const Pair*> checks;
  if (log.unbroken_checks) {
    for (const Pair& pair : *log.unbroken_checks) {
      if (is_checkable(pair, observations)) checks.push_back(&pair);
    }
  }
  LoopCheck result{.agrees = !checks.empty(), .figures = {{"checks", checks.size()}}};
  if (checks.empty()) return result;

  // A neighbour on the machine can slow a whole check, so one that fits is enough.
  double gap = 0;
  for (const Arm arm : kArms) {
    if (!observations.comparison && arm != observations.main_arm()) continue;
    gap = std::max(gap, std::abs(gaps_in_time(observations, edition, checks, arm).shared()));
  }
  result.agrees = gap <= std::log1p(edition.loops.most_time_difference);
  result.refutes = gap > std::log1p(edition.loops.far_out_in_time) ||
                   (!result.agrees && checks.size() + 1 >= edition.loops.checks_to_settle);
  if (observations.comparison) {
    check_ratio(observations, edition, experiment, checks, result);
    result.refutes |= std::ranges::any_of(
        checks, [&](const Pair* check) { return may_have_missed_something(*check, observations, edition); });
  }
  result.agrees &= !result.refutes;
  result.backs_pass &= result.agrees;
  result.backs_regression &= result.agrees;
  return result;
}

double allowed_loop_gap_in_ranking(double log_ratio, const Edition& edition) {
  constexpr double kMostAllowed = 0.01;
  return std::min(edition.loops.allowed_part_of_change * std::abs(log_ratio), kMostAllowed);
}

std::optional<Pairing> pairing_of_unbroken_checks(const Observations& observations, const Edition& edition) {
  if (!observations.comparison) return Pairing::alternate;
  const Pairing pairing = choose_pairing(observations, edition).pairing;
  if (is_solo(pairing)) return std::nullopt;
  // A callable's loop can stop between any two calls, and go on from there. A relay can stop anything.
  if (observations.workload.kind == WorkloadKind::callable || pairing == Pairing::relay) return pairing;
  return check_validity(observations, edition, Pairing::duet, 0) ? std::nullopt
                                                                 : std::optional(Pairing::duet);
}

}  // namespace assay
