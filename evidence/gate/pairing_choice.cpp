#include "evidence/gate/pairing_choice.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/base/error.hpp"
#include "evidence/gate/measure.hpp"
#include "evidence/gate/overhead.hpp"
#include "evidence/gate/ratio.hpp"
#include "evidence/gate/validity.hpp"

namespace assay {
namespace {

std::span<const Pair> opening_pairs(const ExperimentLog& log) {
  return log.warmups.empty() ? std::span(log.pairs).first(opening_count(log)) : log.warmups;
}

bool both_fit_in_memory(const Observations& observations) {
  constexpr double kHeadroom = 1.25;
  const auto warmups = opening_pairs(*observations.experiment());
  if (!observations.host || !observations.host->available_memory_bytes || warmups.empty()) return true;
  double needed = 0;
  for (const Arm arm : kArms) {
    if (warmups.back()[arm]) needed += warmups.back()[arm]->peak_rss_bytes.value_or(0);
  }
  return needed * kHeadroom <= *observations.host->available_memory_bytes;
}

PairingChoice alternate_because(Obstacle obstacle) {
  return {.reason = {"pairing_alternates", {{"obstacle", obstacle}}}, .obstacle = obstacle};
}

// Why turns would be too far apart to share the machine's moods; absent if they are close.
std::optional<Figures> why_turns_are_coarse(const ExperimentLog& log, const Edition& edition) {
  if (log.turn_setup_ns > edition.gate.costly_turn_setup_ns) return Figures{{"setup_ns", log.turn_setup_ns}};
  for (const Process* process : solo_processes(opening_pairs(log), Arm::reference)) {
    const double call_ns = *metric_value(*process, wall_time_metric(), Pairing::alternate);
    if (call_ns > edition.gate.long_call_ns) return Figures{{"call_ns", call_ns}};
  }
  return std::nullopt;
}

// A duet could then not pass, or reach the precision, since its interval allows for the exit.
bool is_too_short_for_duet(const Observations& observations, const Edition& edition) {
  constexpr double kFinestTolerance = 0.02;
  double tolerance = std::max(observations.plan.tolerance(), kFinestTolerance);
  if (const auto precision = observations.plan.precision) tolerance = std::min(tolerance, *precision);
  const auto solos = solo_processes(observations.experiment()->warmups, Arm::reference);
  return !solos.empty() && timed_part(*solos.back()).cpu_ns * tolerance / 2 < edition.gate.shared_exit_ns;
}

PairingChoice fine_choice(Pairing pairing, Explanation reason, const Edition& edition) {
  return {pairing, std::move(reason), edition.gate.fine_share_of_error, true};
}

// A pairing that suits the workload, or why it does not.
struct Suitability {
  std::optional<Obstacle> obstacle;
  std::optional<Limitation> failed_check;

  bool suits() const { return !obstacle && !failed_check; }
  Figures why_not() const {
    return failed_check ? Figures{{"check", failed_check->quoted()}} : Figures{{"obstacle", obstacle}};
  }
};

Pairing pairing_on_one_core(const Observations& observations) {
  const ExperimentLog& log = *observations.experiment();
  // A benchmark's unbroken loop cannot stop for its partner's turn, and a callable's can.
  const bool takes_short_turns =
      log.timing == Timing::turns &&
      (log.loops != Loops::unbroken || observations.workload.kind == WorkloadKind::callable);
  return takes_short_turns ? Pairing::lockstep : Pairing::duet;
}

// By the opening pairs, and whether or not the user lets two copies run.
Suitability suitability_of_one_core(const Observations& observations, const Edition& edition) {
  const ExperimentLog& log = *observations.experiment();
  const Pairing pairing = pairing_on_one_core(observations);
  if (const auto obstacle = obstacle_to(pairing, observations)) return {obstacle};
  if (auto problem = check_validity(observations, edition, pairing, opening_count(log)))
    return {.failed_check = std::move(problem)};
  if (log.timing == Timing::process && is_too_short_for_duet(observations, edition))
    return {Obstacle::too_short};
  return both_fit_in_memory(observations) ? Suitability{} : Suitability{Obstacle::memory};
}

PairingChoice choose_on_one_core(const Observations& observations, const Edition& edition) {
  const ExperimentLog& log = *observations.experiment();
  if (pairing_on_one_core(observations) == Pairing::duet) {
    return fine_choice(Pairing::duet,
                       {log.timing == Timing::process ? "pairing_of_commands" : "pairing_of_unbroken_loops"},
                       edition);
  }
  const auto coarse = why_turns_are_coarse(log, edition);
  if (coarse && !check_validity(observations, edition, Pairing::duet, opening_count(log)))
    return fine_choice(Pairing::duet, {"pairing_long_turns", *coarse}, edition);
  return fine_choice(Pairing::lockstep, {"pairing_short_turns"}, edition);
}

// Whether the metric may be a time or a rate that the workload reads from a clock.
bool is_self_timed(const Metric& metric) {
  return metric.kind == MetricKind::manual_time || metric.kind == MetricKind::counter ||
         metric.kind == MetricKind::output;
}

// What the opening pairs show that would make a relay useless.
std::optional<Obstacle> reason_against_relay(const Observations& observations, const Edition& edition) {
  const ExperimentLog& log = *observations.experiment();
  const Metric& metric = observations.plan.metric;
  const PairedValues values = paired_values(opening_pairs(log), metric, Pairing::alternate);
  if (!values.pairs.empty()) {
    const std::array last{values.reference.back(), values.subject.back()};
    if (std::ranges::min(last) <= 0) return Obstacle::not_positive;
    const auto is_whole = [](double value) { return value == std::round(value); };
    if (metric.kind == MetricKind::counter && std::ranges::all_of(last, is_whole))
      return Obstacle::not_a_time;
    if (log.timing == Timing::process &&
        values.pairs.back()->reference->wall_ns < edition.relay.shortest_command_ns)
      return Obstacle::too_short;
  }
  if (mostly_waits(observations, edition)) return Obstacle::mostly_waits;
  return both_fit_in_memory(observations) ? std::nullopt : std::optional(Obstacle::memory);
}

// For a command that may not run beside its copy. Its threads are only watched once it may.
PairingChoice alternate_unless_concurrent(const Observations& observations, Edition edition) {
  edition.former.unmeasured_threads_are_idle = true;
  PairingChoice choice = alternate_because(Obstacle::not_concurrent);
  choice.concurrency_would_help =
      suitability_of_one_core(observations, edition).suits() ||
      (!edition.former.lacks_relay && !reason_against_relay(observations, edition));
  return choice;
}

// One core is the more precise, where it is valid.
PairingChoice choose_from_warmups(const Observations& observations, const Edition& edition) {
  const Pairing last_resort = edition.former.lacks_relay ? pairing_on_one_core(observations) : Pairing::relay;
  const auto barred = obstacle_to(last_resort, observations);
  if (!barred && observations.experiment()->timing == Timing::process && !observations.plan.concurrent)
    return alternate_unless_concurrent(observations, edition);
  const Suitability one_core = suitability_of_one_core(observations, edition);
  if (one_core.suits()) return choose_on_one_core(observations, edition);
  if (barred) return alternate_because(*barred);
  const auto against =
      edition.former.lacks_relay ? one_core.obstacle : reason_against_relay(observations, edition);
  if (!against && !edition.former.lacks_relay) {
    Figures figures = one_core.why_not();
    figures.add({"on_one_core", relays_on_one_core(observations, edition)});
    return fine_choice(Pairing::relay, {"pairing_relay", figures}, edition);
  }
  // A failed check says more than that a relay would not help.
  if (one_core.failed_check) return {Pairing::alternate, {"pairing_failed_check", one_core.why_not()}};
  return alternate_because(*against);
}

PairingChoice choose_for_overhead(const Observations& observations, const Edition& edition) {
  if (const auto obstacle = obstacle_to_overhead_pairs(observations)) return alternate_because(*obstacle);
  PairingChoice choice = choose_from_warmups(observations, edition);
  const auto lack_of_room = lack_of_room_for_overhead_pairs(observations, edition);
  if (!lack_of_room || (is_solo(choice.pairing) && !choice.concurrency_would_help)) return choice;
  PairingChoice solo = alternate_because(*lack_of_room);
  solo.concurrency_would_help = choice.concurrency_would_help;
  return solo;
}

}  // namespace

std::optional<Obstacle> obstacle_to(Pairing pairing, const Observations& observations) {
  if (is_solo(pairing)) return std::nullopt;
  const Timing timing = observations.experiment()->timing;
  const WorkloadFacts& workload = observations.workload;
  if (timing == Timing::imported) return Obstacle::imported;
  const bool is_relay = pairing == Pairing::relay;
  if (!observations.plan.metric.is_time() && !(is_relay && is_self_timed(observations.plan.metric)))
    return Obstacle::not_a_time;
  if (observations.plan.exclusive) return Obstacle::exclusive;
  if (workload.setup || workload.cleanup) {
    if (!observations.plan.concurrent) return Obstacle::set_up_commands;
  }
  const ExperimentLog& log = *observations.experiment();
  if (is_relay) return log.relay_failure ? std::optional(Obstacle::relay_failed) : std::nullopt;
  if (timing == Timing::library && (log.threads != 1 || log.manually_timed == true))
    return Obstacle::library_times;
  if (traits_of(pairing).can_drive(timing)) return std::nullopt;
  return timing == Timing::library ? Obstacle::library_times : Obstacle::no_turns;
}

PairingChoice choose_pairing(const Observations& observations, const Edition& edition) {
  const ExperimentLog& log = *observations.experiment();
  if (observations.plan.pairing) return {*observations.plan.pairing, {"pairing_asked_for"}};

  PairingChoice choice = observations.comparison ? choose_from_warmups(observations, edition)
                                                 : choose_for_overhead(observations, edition);
  if (!log.fell_back_after) return choice;
  const auto problem = check_validity(observations, edition, choice.pairing, *log.fell_back_after);
  if (!problem) throw Error("observations.json: no check explains fell_back_after");
  return {Pairing::alternate,
          {"pairing_fell_back", {{"pairing", choice.pairing}, {"check", problem->quoted()}}},
          1 - edition.gate.fine_share_of_error};
}

}  // namespace assay
