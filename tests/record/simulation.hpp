#pragma once

// Runs the real pacer and the real record over made-up processes, so that no clock is involved.

#include <algorithm>
#include <functional>

#include "evidence/gate/schedule.hpp"
#include "evidence/record/record.hpp"
#include "evidence/stats/random.hpp"
#include "harness/runner/layout_rota.hpp"
#include "harness/runner/pacer.hpp"

namespace assay {

struct SimulatedTurn {
  Arm arm;
  Pairing pairing;
  std::int64_t number;  // within its process; 0 for a command
  bool follows_partner;
  int layout;  // 0 without matched layouts
};

class Simulation {
 public:
  explicit Simulation(Timing timing, bool is_comparison = true) {
    observations.workload = {.name = "simulated", .main = {{"candidate"}}};
    observations.workload.kind = timing == Timing::process ? WorkloadKind::command : WorkloadKind::callable;
    if (is_comparison) observations.workload.baseline.command = Command{"baseline"};
    observations.plan.seed = 5;
    log_ = &(is_comparison ? observations.comparison : observations.paired_execution).emplace();
    log_->timing = timing;
    if (timing == Timing::process) call_ns = 50e6;
  }

  Observations observations;
  double call_ns = 1e6;
  bool matches_layouts = false;
  bool stores_files = true;  // thousands of runs are quicker without
  std::uint64_t noise_seed = 9;
  double noise = 0.005;  // each time is off by up to this fraction
  std::function<double(const SimulatedTurn&)> factor = [](const SimulatedTurn&) { return 1.0; };
  std::function<void(Arm, Pairing, Process&)> amend = [](Arm, Pairing, Process&) {};

  void slow_candidate_by(double ratio) {
    factor = [ratio](const SimulatedTurn& turn) { return turn.arm == Arm::subject ? ratio : 1; };
  }

  Record run(std::optional<Seconds> time = std::nullopt) {
    if (matches_layouts) log_->layouts = {.linked = std::vector<LinkedLayout>(kFirstLayouts)};
    begin_with(observations.plan.budgets.empty() ? Loops::restarted : Loops::unbroken);
    for (;;) {
      const Decision decision = pacer_->next({time, observations.plan.pairs}, true);
      if (const auto* next = std::get_if<NextPair>(&decision)) {
        const Arm first =
            first_in_pair(observations.plan.seed, next->pairing, pacer_->pairs_of(next->pairing));
        if (matches_layouts) move_to_layout_for(next->pairing);
        log_->pairs.push_back(make_pair(*next, first));
      } else if (const auto* check = std::get_if<CheckUnbroken>(&decision)) {
        if (!log_->unbroken_checks) log_->unbroken_checks.emplace();
        if (matches_layouts) layout_ = layout_of_check(*log_);
        const std::size_t index = log_->unbroken_checks->size();
        const Arm first = first_in_pair(observations.plan.seed, check->pairing, index);
        log_->unbroken_checks->push_back(make_pair({check->pairing, Length::unbroken}, first));
      } else if (std::holds_alternative<AbandonRestarts>(decision)) {
        log_->abandoned_restarts = {call_ns, call_ns};
        begin_with(Loops::unbroken);
      } else if (std::holds_alternative<FallBack>(decision)) {
        log_->fell_back_after = std::ssize(log_->pairs);
      } else {
        log_->ending = std::get<Ending>(decision);
        break;
      }
    }
    return make_record(stores_files ? from_raw_files(to_raw_files(observations)) : observations,
                       kNewestEdition, {});
  }

 private:
  void begin_with(Loops loops) {
    begin_log_anew(loops, observations.plan, *log_);
    (observations.comparison && log_->abandoned_restarts ? log_->pairs : log_->warmups)
        .push_back(make_pair({Pairing::alternate, Length::brief},
                             first_in_pair(observations.plan.seed, Pairing::alternate, 0)));
    if (log_->loops == Loops::restarted && !pairing_of_unbroken_checks(observations, kNewestEdition))
      return begin_with(Loops::unbroken);
    pacer_.emplace(observations);
  }

  void move_to_layout_for(Pairing pairing) {
    std::vector<LinkedLayout>& linked = log_->layouts->linked;
    if (pairing == pacer_->pairing() && set_of_layouts_is_due(*log_, pairing, {}, {}))
      linked.resize(linked.size() + kLayoutsPerSet);
    layout_ = layout_of_next(*log_, pairing, pacer_->pairing());
  }

  std::int64_t time_of(const SimulatedTurn& turn) {
    const double wobble = (stats::splitmix64(noise_seed, draws_++) >> 11) * 0x1p-52 - 1;
    return static_cast<std::int64_t>(call_ns * factor(turn) * (1 + noise * wobble));
  }

  bool follows_partner(Arm arm, std::int64_t round) const {
    const auto first = [&](std::int64_t which) {
      return first_in_round(observations.plan.seed, log_->pairs.size(), which);
    };
    return round == 0 || first(round) != arm || first(round - 1) == arm;
  }

  Process make_process(Arm arm, NextPair next) {
    Process process{.waits = 1, .exit_code = 0, .other_threads_cpu_ns = 0};
    const std::int64_t turns = log_->timing == Timing::process                                     ? 0
                               : next.length == Length::unbroken || log_->loops == Loops::unbroken ? 300
                                                                                                   : 20;
    for (std::int64_t turn = 0; turn < turns; ++turn) {
      const auto time = time_of({arm, next.pairing, turn,
                                 next.pairing == Pairing::lockstep && follows_partner(arm, turn), layout_});
      process.turns.push_back({1, time, time, 0});
      process.wall_ns += time;
    }
    if (turns == 0) process.wall_ns = time_of({arm, next.pairing, 0, false, layout_});
    process.user_ns = process.wall_ns;
    amend(arm, next.pairing, process);
    log_->duration_ns += process.wall_ns;
    return process;
  }

  Pair make_pair(NextPair next, Arm first) {
    return {next.pairing, first, make_process(Arm::reference, next), make_process(Arm::subject, next),
            matches_layouts ? std::optional(layout_) : std::nullopt};
  }

  ExperimentLog* log_;
  std::optional<Pacer> pacer_;
  std::uint64_t draws_ = 0;
  int layout_ = 0;
};

inline bool is_limited_by(const Record& record, std::string_view code) {
  return std::any_of(record.limitations.begin(), record.limitations.end(),
                     [&](const Limitation& limitation) { return limitation.code == code; });
}

}  // namespace assay
