#pragma once

#include <algorithm>
#include <deque>
#include <set>

#include "harness/os/core_swapper.hpp"
#include "harness/runner/arm_process.hpp"
#include "harness/runner/loader_log.hpp"
#include "harness/runner/pairings/pair_need.hpp"
#include "harness/runner/pairings/relay_style.hpp"

namespace assay {

// What to look for in a solo pair, and what its arms were seen to open.
struct FileAudit {
  std::vector<std::string> watched;
  bool asks_loader = false;
  PerArm<std::set<fs::path>> opened;  // of the watched
  PerArm<OpenedLibraries> libraries;
};

struct PairOrder {
  Pairing pairing = Pairing::alternate;
  Arm first = Arm::reference;
  Length length = Length::normal;
  bool is_warm_up = false;
  std::vector<Arm> arms;        // a solo pair may leave one out
  PerArm<Profiler*> profilers;  // null where the arm is not profiled
  std::int64_t seed = 0;        // these two give the order of a pair's rounds
  std::size_t index = 0;
  FileAudit* audit = nullptr;
  std::optional<int> layout;  // the one that the runners' programs are in
  RelayStyle relay;
  Need need = Need::machine;         // among jobs
  std::optional<TwoCpus> two_cores;  // for a duet whose arms are to change places on them
};

// What a driver is given: one pair's processes, ready to be set up. It takes each to `finish`.
struct PendingPair {
  const PairOrder& order;
  bool has_one_shape = true;         // with the same calls in both arms, and so no point in going on alone
  bool lets_arms_catch_up = false;   // alternatives that run as written
  bool takes_orders = false;         // its processes wait for each turn; others run to their end once started
  std::deque<ArmProcess> processes;  // in the order in which they start
  // Waits for the process to end, and keeps what was observed.
  std::function<void(ArmProcess&)> finish;

  // The number of the first turn that any process has.
  std::int64_t first_turn() const {
    std::int64_t first = 0;
    for (const ArmProcess& process : processes) first = std::min(first, process.first_turn());
    return first;
  }

  // Whether processes that take their turns together have another.
  bool has_turn(std::int64_t turn) const {
    const auto wants_it = [&](const ArmProcess& process) { return process.has_turn(turn); };
    return has_one_shape ? std::ranges::all_of(processes, wants_it)
                         : std::ranges::any_of(processes, wants_it);
  }

  // Orders a turn that the processes take together. A library's loops grow until one is long enough, which
  // takes a quicker call more steps. An arm that is that far ahead waits, so that the last loops meet.
  void order_turn(ArmProcess& process, std::int64_t turn, int cpu) {
    constexpr double kStepAhead = 3;
    const bool is_ahead =
        lets_arms_catch_up && std::ranges::any_of(processes, [&](const ArmProcess& partner) {
          return partner.has_turn(turn) && process.last_turn_ns() > kStepAhead * partner.last_turn_ns();
        });
    is_ahead ? process.sit_out_turn() : process.order_turn(turn, cpu);
  }

  // For a pair that has both arms.
  ArmProcess& operator[](Arm arm) { return processes.at(arm == order.first ? 0 : 1); }
};

// Runs one pair of fresh processes with its pairing's driver, filling in `pair` as they end. After
// WorkloadFailure or Interrupted nothing is left running.
void run_pair(ArmRunners& runners, const CaseSetup& setup, const PairOrder& order, Pair& pair);

}  // namespace assay
