#include "evidence/gate/schedule.hpp"
#include "harness/os/cpu_pin.hpp"
#include "harness/runner/pairings/pair_run.hpp"
#include "harness/runner/pairings/pairing_table.hpp"

namespace assay {
namespace {

// The runner joins the arms on their core, so that the core never idles between turns.
void take_turns(PendingPair& pair) {
  const PairOrder& order = pair.order;
  const CpuPin pin;
  for (auto turn = pair.first_turn(); pair.has_turn(turn); ++turn) {
    const Arm first = turn < 0 ? order.first : first_in_round(order.seed, order.index, turn);
    pair[first].take_turn(turn, pin.cpu());
    pair[other(first)].take_turn(turn, pin.cpu());
  }
}

}  // namespace

// Both processes are alive, and take short turns on one core.
void drive_lockstep(PendingPair& pair) {
  for (ArmProcess& process : pair.processes) process.set_up();
  for (ArmProcess& process : pair.processes) process.start();  // each one's own set-up runs alone, on any CPU
  take_turns(pair);
  for (ArmProcess& process : pair.processes) process.release();
  for (ArmProcess& process : pair.processes) pair.finish(process);
}

}  // namespace assay
