#include "harness/os/metronome.hpp"
#include "harness/os/task_tree.hpp"
#include "harness/runner/pairings/pair_run.hpp"
#include "harness/runner/pairings/pairing_table.hpp"

namespace assay {
namespace {

// The timed parts of benchmarks or callables start together, however long each took to set up.
void take_turns_together(PendingPair& pair, int cpu) {
  for (auto turn = pair.first_turn(); pair.has_turn(turn); ++turn) {
    for (ArmProcess& process : pair.processes) pair.order_turn(process, turn, cpu);
    for (ArmProcess& process : pair.processes) process.await_turn();
  }
}

void share_turns(PendingPair& pair) {
  std::deque<TaskTree> trees;
  for (ArmProcess& process : pair.processes) {
    trees.emplace_back(process.runner().launcher().pid());
    process.start();  // each one's own set-up runs alone, on any CPU
  }
  if (const auto cpus = pair.order.two_cores) {
    const CoreSwapper swapper(*cpus, {trees.at(0).ids(), trees.at(1).ids()});
    take_turns_together(pair, -1);
  } else {
    const Metronome metronome;
    take_turns_together(pair, metronome.cpu());
  }
  for (ArmProcess& process : pair.processes) process.release();
  for (ArmProcess& process : pair.processes) pair.finish(process);
}

void run_whole_processes_together(PendingPair& pair) {
  const Metronome metronome;
  for (ArmProcess& process : pair.processes) {
    process.launch().cpu = metronome.cpu();
    process.start();
  }
  for (ArmProcess& process : pair.processes) pair.finish(process);
}

}  // namespace

// Both processes run at once on one core, which the kernel shares out in short slices. A check may get two.
void drive_duet(PendingPair& pair) {
  for (ArmProcess& process : pair.processes) process.set_up();
  pair.takes_orders ? share_turns(pair) : run_whole_processes_together(pair);
}

}  // namespace assay
