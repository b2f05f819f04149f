#include "evidence/gate/schedule.hpp"
#include "harness/os/cpu_pin.hpp"
#include "harness/os/host.hpp"
#include "harness/os/relay_team.hpp"
#include "harness/os/short_slices.hpp"
#include "harness/runner/pairings/pair_run.hpp"
#include "harness/runner/pairings/pairing_table.hpp"

namespace assay {
namespace {

class Relay {
 public:
  explicit Relay(PendingPair& pair) : pair_(pair) {
    static const int all_cores = usable_cores();
    const int cores = pair.order.relay.on_one_core ? 1 : all_cores;
    for (ArmProcess& process : pair.processes) {
      teams_[process.arm()].emplace(process.runner().launcher(), process.runner().results() / "clock",
                                    process.launch().environment, cores);
    }
  }

  void run_whole_processes() {
    run_leg([](ArmProcess& process, int cpu) {
      process.launch().cpu = cpu;
      process.start();
    });
  }

  // Each one's own set-up runs alone. The arms then meet at the start of every timed part.
  void run_timed_parts() {
    for (ArmProcess& process : pair_.processes) process.start();
    const auto await_turns = [&] {
      for (ArmProcess& process : pair_.processes) process.await_turn();
    };
    for (auto turn = pair_.first_turn(); pair_.takes_orders && pair_.has_turn(turn); ++turn) {
      run_leg([&](ArmProcess& process, int cpu) { pair_.order_turn(process, turn, cpu); });
      await_turns();
    }
    while (!pair_.takes_orders && !std::ranges::all_of(pair_.processes, &ArmProcess::has_ended)) {
      run_leg([](ArmProcess& process, int cpu) { process.order_next_loop(cpu); });
      for (ArmProcess& process : pair_.processes) process.await_next_loop();
    }
  }

  void finish() {
    for (ArmProcess& process : pair_.processes) {
      RelayTeam& team = *teams_[process.arm()];
      if (process.runner().launcher().running()) team.resume();
      process.release();
      process.note_relay_leg(team.take_times());
      pair_.finish(process);
    }
  }

 private:
  // Looking at every task would otherwise take longer than the turn.
  Clock::duration turn_length() const {
    constexpr std::chrono::microseconds kPerTask{100};
    const auto tasks = std::max(teams_.reference->tasks(), teams_.subject->tasks());
    return std::max<Clock::duration>(pair_.order.relay.turn, kPerTask * static_cast<int>(tasks));
  }

  // Sets each process going in its first turn, and gives them turns until both have answered or ended. One
  // that is left goes on in turns, which cost it the same as before.
  void run_leg(const std::function<void(ArmProcess&, int cpu)>& begin) {
    const ShortSlices prompt_waking;
    std::optional<CpuPin> pin;
    if (pair_.order.relay.on_one_core) pin.emplace();
    const auto take_turn = [&](ArmProcess& process, bool is_first) {
      if (is_first ? process.has_ended() : process.has_answered()) return;
      RelayTeam& team = *teams_[process.arm()];
      team.resume();
      if (is_first) begin(process, pin ? pin->cpu() : -1);
      if (team.finish_turn(turn_length(), pair_.order.relay.longest_wait,
                           [&] { return process.has_answered(); }))
        return;
      process.runner().fail(FailureKind::timeout,
                            "It waited for much longer than it takes alone, probably for a lock or a server "
                            "that the stopped arm holds.");
    };
    for (ArmProcess& process : pair_.processes) take_turn(process, true);
    while (!std::ranges::all_of(pair_.processes, &ArmProcess::has_answered)) {
      const Arm first = first_in_round(pair_.order.seed, pair_.order.index, rounds_++);
      for (const Arm arm : {first, other(first)}) take_turn(pair_[arm], false);
    }
    for (ArmProcess& process : pair_.processes) process.note_relay_leg(teams_[process.arm()]->take_times());
  }

  PendingPair& pair_;
  PerArm<std::optional<RelayTeam>> teams_;
  std::size_t rounds_ = 0;
};

}  // namespace

// Both process trees are alive, and take short turns on all cores.
void drive_relay(PendingPair& pair) {
  for (ArmProcess& process : pair.processes) process.set_up();
  Relay relay(pair);
  const bool both_mark_timed_parts =
      std::ranges::all_of(pair.processes, [](ArmProcess& process) { return process.launch().uses_channel; });
  both_mark_timed_parts ? relay.run_timed_parts() : relay.run_whole_processes();
  relay.finish();
}

}  // namespace assay
