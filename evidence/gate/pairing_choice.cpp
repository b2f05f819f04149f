#include "evidence/gate/pairing_choice.hpp"

#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/units.hpp"
#include "evidence/gate/measure.hpp"
#include "evidence/gate/ratio.hpp"
#include "evidence/gate/validity.hpp"

namespace assay {
namespace {

constexpr double kFineShareOfError = 0.8;

bool both_fit_in_memory(const Observations& observations) {
  constexpr double kHeadroom = 1.25;
  const auto& warmups = observations.experiment()->warmups;
  if (!observations.host || !observations.host->available_memory_bytes || warmups.empty()) return true;
  double needed = 0;
  for (const Arm arm : kArms) {
    if (warmups.back()[arm]) needed += warmups.back()[arm]->peak_rss_bytes.value_or(0);
  }
  return needed * kHeadroom <= *observations.host->available_memory_bytes;
}

PairingChoice alternate_because(const std::string& reason) {
  return {Pairing::alternate, fmt::format("Whole processes alternate, because {}.", reason)};
}

// Why turns would be too far apart to share the machine's moods, as a clause; absent if they are close.
std::optional<std::string> why_turns_are_coarse(const ExperimentLog& log) {
  constexpr double kCostlySetupNs = 2e6;
  constexpr double kLongCallNs = 20e6;
  if (log.turn_setup_ns > kCostlySetupNs)
    return "Each turn would repeat " + format_ns(*log.turn_setup_ns) + " of set-up";
  for (const Process* process : solo_processes(log.warmups, Arm::reference)) {
    const double call_ns = *metric_value(*process, wall_time_metric(), Pairing::alternate);
    if (call_ns > kLongCallNs) return "One call takes " + format_ns(call_ns);
  }
  return std::nullopt;
}

// A duet could then not pass, since its interval allows for the exit.
bool is_too_short_for_duet(const Observations& observations) {
  constexpr double kFinestTolerance = 0.02;
  const double tolerance = std::max(observations.plan.max_slowdown, kFinestTolerance);
  const auto solos = solo_processes(observations.experiment()->warmups, Arm::reference);
  return !solos.empty() && timed_part(*solos.back()).cpu_ns * tolerance / 2 < kSharedExitNs;
}

PairingChoice fine_choice(Pairing pairing, std::string reason) {
  return {pairing, std::move(reason), kFineShareOfError, true};
}

PairingChoice choose_from_warmups(const Observations& observations) {
  const ExperimentLog& log = *observations.experiment();
  const Pairing fine = log.timing == Timing::turns ? Pairing::lockstep : Pairing::duet;
  if (const auto obstacle = obstacle_to(fine, observations)) return alternate_because(*obstacle);
  const auto problem = check_validity(observations, fine, 0);
  const bool is_too_short = fine == Pairing::duet && is_too_short_for_duet(observations);
  if (fine == Pairing::duet && !observations.plan.concurrent) {
    PairingChoice choice = alternate_because("the command was not declared safe to run twice at once");
    choice.concurrency_would_help = !problem && !is_too_short && both_fit_in_memory(observations);
    return choice;
  }
  if (problem) return {Pairing::alternate, "Whole processes alternate. " + problem->text};
  if (is_too_short)
    return alternate_because("the command is so short that sharing its exit would distort a duet");
  if (!both_fit_in_memory(observations)) return alternate_because("two would not fit in memory together");

  if (fine == Pairing::lockstep) {
    const auto coarse = why_turns_are_coarse(log);
    if (coarse && !check_validity(observations, Pairing::duet, 0)) {
      return fine_choice(Pairing::duet, *coarse + ", so both arms run one long turn at once, on one core.");
    }
    return fine_choice(
        fine,
        "Short turns on one core are the most precise pairing, and solo runs show nothing that they hide.");
  }
  return fine_choice(fine,
                     "The command may run twice at once, and solo runs show one thread that does not wait.");
}

}  // namespace

std::optional<std::string> obstacle_to(Pairing pairing, const Observations& observations) {
  if (is_solo(pairing)) return std::nullopt;
  const Timing timing = observations.experiment()->timing;
  const WorkloadFacts& workload = observations.workload;
  if (timing == Timing::imported) return "the results were imported";
  if (!observations.plan.metric.is_time()) return "the metric is neither wall_time nor cpu_time";
  if (observations.plan.exclusive) return "the workload is exclusive";
  if (workload.setup || workload.cleanup) {
    if (!observations.plan.concurrent) return "set-up or clean-up commands surround each process";
  }
  if (traits_of(pairing).can_drive(timing)) return std::nullopt;
  return std::string(timing == Timing::library ? kWhyLibraryTimes : "a command cannot take turns");
}

PairingChoice choose_pairing(const Observations& observations) {
  const ExperimentLog& log = *observations.experiment();
  if (observations.plan.pairing) return {*observations.plan.pairing, "This pairing was asked for."};
  if (!observations.comparison) return alternate_because("absolute times come from processes that run alone");

  PairingChoice choice = choose_from_warmups(observations);
  if (!log.fell_back_after) return choice;
  const auto problem = check_validity(observations, choice.pairing, *log.fell_back_after);
  if (!problem) throw Error("observations.json: no check explains fell_back_after");
  return {Pairing::alternate,
          fmt::format("Assay began with {} and fell back. {}", name_of(choice.pairing), problem->text),
          1 - kFineShareOfError};
}

}  // namespace assay
