#include "evidence/gate/validity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "evidence/gate/gate.hpp"
#include "evidence/gate/measure.hpp"
#include "evidence/gate/solo_witness.hpp"
#include "evidence/gate/turn_order.hpp"

namespace assay {
namespace {

struct Checked {
  const Observations& observations;
  const Edition& edition;
  const ExperimentLog& log;
  Pairing pairing;
  std::span<const Pair> pairs;

  const char* name(Arm arm) const { return observations.arm_name(arm); }

  // The lower median of `measure` over an arm's solo processes, warm-ups included; 0 if there are none.
  double typical_solo(Arm arm, auto measure) const {
    stats::Values values;
    for (const auto list : {std::span(log.warmups), pairs}) {
      for (const Pair& pair : list) {
        if (is_solo(pair.pairing) && is_usable(pair[arm])) values.push_back(measure(*pair[arm]));
      }
    }
    std::sort(values.begin(), values.end());
    return values.empty() ? 0 : values[(values.size() - 1) / 2];
  }
};

double share_of(double part, double whole) { return whole > 0 ? part / whole : 0; }

// On one core, work spread over threads or child processes runs in sequence.
std::optional<Limitation> check_parallelism(const Checked& checked) {
  for (const Arm arm : kArms) {
    const double off_main_thread = checked.typical_solo(arm, [](const Process& process) {
      return share_of(process.other_threads_cpu_ns.value_or(0), timed_part(process).cpu_ns);
    });
    const double cores_used = checked.typical_solo(arm, [](const Process& process) {
      const Turn timed = timed_part(process);
      return std::max(share_of(timed.cpu_ns, timed.wall_ns), cores_used_with_children(process));
    });
    if (off_main_thread <= checked.edition.checks.most_off_main_thread &&
        cores_used <= checked.edition.checks.most_cores_used)
      continue;
    const auto cores =
        cores_used > checked.edition.checks.most_cores_used ? std::optional(cores_used) : std::nullopt;
    return Limitation(
        "parallel_work",
        {{"arm", checked.name(arm)}, {"cores", cores}, {"off_main_thread_percent", 100 * off_main_thread}});
  }
  return std::nullopt;
}

// A count of threads that nobody took must not read as none.
std::optional<Limitation> check_threads_are_known(const Checked& checked) {
  if (checked.edition.former.unmeasured_threads_are_idle) return std::nullopt;
  for (const Arm arm : kArms) {
    const double unknown = checked.typical_solo(
        arm, [](const Process& process) { return process.other_threads_cpu_ns ? 0 : 1; });
    if (unknown > 0) return Limitation("threads_unknown", {{"arm", checked.name(arm)}});
  }
  return std::nullopt;
}

// The share of a process's timed part spent neither running nor queued for a CPU.
double waiting_share(const Process& process) {
  const Turn timed = timed_part(process);
  const std::int64_t unavoidable_waits = process.turns.empty() ? 1 : 0;     // exiting counts as one
  const bool is_counted = process.turns.empty() || process.turns[0].waits;  // a library does not say
  if (is_counted && timed.waits <= unavoidable_waits) return 0;
  const double waiting_ns = static_cast<double>(timed.wall_ns) - timed.cpu_ns - process.queued_ns.value_or(0);
  return std::max(0.0, share_of(waiting_ns, timed.wall_ns));
}

// A duet compares CPU time, which leaves out sleep and I/O. Lockstep keeps the wall time of a turn that
// waits.
std::optional<Limitation> check_waiting(const Checked& checked) {
  if (checked.observations.plan.metric.kind == MetricKind::cpu_time) return std::nullopt;
  const double reference = checked.typical_solo(Arm::reference, waiting_share);
  const double subject = checked.typical_solo(Arm::subject, waiting_share);
  if (std::max(reference, subject) <= checked.edition.checks.most_waiting &&
      std::abs(subject - reference) <= checked.edition.checks.most_waiting_difference) {
    return std::nullopt;
  }
  return Limitation("waiting", {{"reference", checked.name(Arm::reference)},
                                {"reference_percent", reference * 100},
                                {"subject", checked.name(Arm::subject)},
                                {"subject_percent", subject * 100}});
}

// An equal, small cost in both arms cancels in the ratio.
std::optional<Limitation> check_turn_order(const Checked& checked) {
  constexpr std::size_t kFewestRounds = 20;
  constexpr double kStandardErrors = 4;
  const auto cost = turn_order_cost(checked.pairs, checked.observations.plan.seed, kFewestRounds);
  if (!cost) return std::nullopt;
  const double doubt = kStandardErrors * cost->error_of_difference;
  if (std::max(cost->reference, cost->subject) - doubt <= checked.edition.checks.most_turn_penalty &&
      std::abs(cost->reference - cost->subject) - doubt <=
          checked.edition.checks.most_turn_penalty_difference) {
    return std::nullopt;
  }
  return Limitation("cache_interference", {{"reference", checked.name(Arm::reference)},
                                           {"reference_percent", std::expm1(cost->reference) * 100},
                                           {"subject", checked.name(Arm::subject)},
                                           {"subject_percent", std::expm1(cost->subject) * 100}});
}

// For each solo pair that follows a finely paired one: how many times longer `arm` took when paired.
// Neighbours in time are compared, because a shared machine's speed drifts.
stats::Values paired_over_solo(const Checked& checked, Arm arm, const Metric& metric = cpu_time_metric()) {
  stats::Values ratios;
  for (std::size_t index = 1; index < checked.pairs.size(); ++index) {
    const Pair& paired = checked.pairs[index - 1];
    const Pair& solo = checked.pairs[index];
    if (paired.pairing != checked.pairing || !is_solo(solo.pairing)) continue;
    if (!is_usable(paired[arm]) || !is_usable(solo[arm])) continue;
    ratios.push_back(share_of(metric_value(*paired[arm], metric, paired.pairing).value_or(0),
                              metric_value(*solo[arm], metric, solo.pairing).value_or(0)));
  }
  return ratios;
}

std::optional<Limitation> check_paired_against_solo(const Checked& checked) {
  for (const Arm arm : kArms) {
    stats::Values ratios = paired_over_solo(checked, arm);
    if (ratios.size() < checked.edition.checks.solo_pairs_to_condemn) continue;
    if (stats::quantile_in_place(ratios, 0.2) <= checked.edition.checks.most_paired_over_solo) continue;
    return Limitation("cache_interference",
                      {{"arm", checked.name(arm)}, {"longer_percent", (stats::median(ratios) - 1) * 100}});
  }
  return std::nullopt;
}

struct JudgedSoloRatios : SoloRatios {
  double allowed = 0;

  // Whether at least this share of them lies further than `distance` to one side of the paired one.
  bool lean(double share, double distance) {
    return !solo.empty() && (stats::quantile_in_place(solo, 1 - share) > paired + distance ||
                             stats::quantile_in_place(solo, share) < paired - distance);
  }
};

JudgedSoloRatios judged_solo_ratios(const Checked& checked) {
  if (checked.edition.former.solo_ratio_is_unchecked || !checked.observations.comparison) return {};
  const SoloRatios ratios = solo_ratios(checked.pairs, checked.observations.plan.metric, checked.pairing);
  const CheckThresholds& limits = checked.edition.checks;
  return {ratios, limits.most_ratio_difference +
                      limits.most_part_of_ratio * size_of_change(ratios.paired, checked.observations)};
}

std::optional<Limitation> check_ratio_against_solo(const Checked& checked) {
  const CheckThresholds& limits = checked.edition.checks;
  JudgedSoloRatios ratios = judged_solo_ratios(checked);
  const bool is_gross = ratios.solo.size() >= limits.solo_pairs_to_clear &&
                        ratios.lean(1, ratios.allowed + limits.gross_ratio_difference);
  const bool is_steady =
      ratios.solo.size() >= limits.solo_pairs_to_condemn && ratios.lean(0.7, ratios.allowed);
  if (!is_gross && !is_steady) return std::nullopt;
  return Limitation("solo_ratio_differs", {{"solo_ratio", std::exp(stats::median(ratios.solo))},
                                           {"paired_ratio", std::exp(ratios.paired)},
                                           {"solo_pairs", ratios.solo.size()}});
}

std::optional<Limitation> check_solo_witness(const Checked& checked) {
  const SoloWitness witness =
      hear_solo_pairs(checked.observations, checked.edition, checked.pairing, checked.pairs);
  if (!witness.refutes) return std::nullopt;
  return checked.pairing == Pairing::relay ? Limitation("relay_distorts", witness.figures)
                                           : Limitation("solo_ratio_differs", witness.figures);
}

// A program that times itself by a clock that Assay cannot reach counts its partner's turns too.
std::optional<Limitation> check_stopped_clock(const Checked& checked) {
  const Metric& metric = checked.observations.plan.metric;
  if (checked.log.timing == Timing::process && metric.is_time()) return std::nullopt;
  for (const Arm arm : kArms) {
    const stats::Values ratios = paired_over_solo(checked, arm, metric);
    if (ratios.size() < checked.edition.checks.solo_pairs_to_clear) continue;
    const double worse =
        metric.higher_is_better() ? share_of(1, stats::median(ratios)) : stats::median(ratios);
    if (worse > checked.edition.relay.most_over_solo)
      return Limitation("clock_runs_on", {{"arm", checked.name(arm)}, {"factor", worse}});
  }
  return std::nullopt;
}

Checked checked_opening(const Observations& observations, const Edition& edition) {
  const ExperimentLog& log = *observations.experiment();
  return {observations, edition, log, Pairing::relay, std::span(log.pairs).first(opening_count(log))};
}

}  // namespace

std::size_t opening_count(const ExperimentLog& log) {
  if (!log.abandoned_restarts || !log.warmups.empty()) return 0;
  const auto solo = std::ranges::find_if(log.pairs, [](const Pair& pair) { return is_solo(pair.pairing); });
  return std::min<std::size_t>(solo - log.pairs.begin() + 1, log.pairs.size());
}

bool relays_on_one_core(const Observations& observations, const Edition& edition) {
  const Checked checked = checked_opening(observations, edition);
  if (observations.plan.pairing || checked.log.threads > 1) return false;
  if (checked.log.warmups.empty() && checked.pairs.empty()) return false;
  return !check_parallelism(checked) && !check_threads_are_known(checked);
}

bool mostly_waits(const Observations& observations, const Edition& edition) {
  const Checked checked = checked_opening(observations, edition);
  return std::ranges::any_of(kArms, [&](Arm arm) {
    return checked.typical_solo(arm, [](Process process) {
      // A library leaves other threads out of its CPU time.
      if (!process.turns.empty() && !process.turns[0].waits) process.turns.clear();
      return waiting_share(process);
    }) > edition.relay.most_waiting;
  });
}

bool solo_ratio_is_in_doubt(const Observations& observations, const Edition& edition, Pairing pairing) {
  if (!traits_of(pairing).checks.solo_ratio) return false;
  const ExperimentLog& log = *observations.experiment();
  JudgedSoloRatios ratios = judged_solo_ratios({observations, edition, log, pairing, log.pairs});
  return ratios.solo.size() < edition.checks.solo_pairs_to_condemn && ratios.lean(0.5, ratios.allowed);
}

std::optional<Limitation> check_validity(const Observations& observations, const Edition& edition,
                                         Pairing pairing, std::size_t pair_count) {
  const ExperimentLog& log = *observations.experiment();
  const Checked checked{observations, edition, log, pairing,
                        std::span(log.pairs).first(std::min(pair_count, log.pairs.size()))};
  PairingTraits::Checks checks = traits_of(pairing).checks;
  checks.parallelism |= pairing == Pairing::relay && relays_on_one_core(observations, edition);
  checks.solo_witness = needs_solo_witness(observations, pairing);
  for (const auto& [applies, check] :
       {std::pair(checks.parallelism, &check_parallelism),
        std::pair(checks.parallelism, &check_threads_are_known), std::pair(checks.waiting, &check_waiting),
        std::pair(checks.turn_order, &check_turn_order),
        std::pair(checks.paired_against_solo, &check_paired_against_solo),
        std::pair(checks.solo_ratio, &check_ratio_against_solo),
        std::pair(checks.stopped_clock, &check_stopped_clock),
        std::pair(checks.solo_witness, &check_solo_witness)}) {
    if (!applies) continue;
    if (auto problem = check(checked)) return problem;
  }
  return std::nullopt;
}

bool has_enough_solo_pairs(const Observations& observations, const Edition& edition, Pairing pairing) {
  if (!traits_of(pairing).checks.paired_against_solo) return true;
  const ExperimentLog& log = *observations.experiment();
  const Checked checked{observations, edition, log, pairing, log.pairs};
  return std::all_of(kArms.begin(), kArms.end(), [&](Arm arm) {
    stats::Values ratios = paired_over_solo(checked, arm);
    if (ratios.size() >= checked.edition.checks.solo_pairs_to_condemn) return true;
    return ratios.size() >= checked.edition.checks.solo_pairs_to_clear &&
           stats::quantile_in_place(ratios, 0.2) <= checked.edition.checks.most_paired_over_solo;
  });
}

}  // namespace assay
