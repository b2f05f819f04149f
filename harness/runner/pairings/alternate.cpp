#include "harness/runner/pairings/pair_run.hpp"
#include "harness/runner/pairings/pairing_table.hpp"

namespace assay {

// One process runs to its end, alone and on any CPU, and then the other.
void drive_alternate(PendingPair& pair) {
  for (ArmProcess& process : pair.processes) {
    process.set_up();
    process.start();
    for (auto turn = process.first_turn(); pair.takes_orders && process.has_turn(turn); ++turn)
      process.take_turn(turn, -1);
    process.release();
    pair.finish(process);
  }
}

}  // namespace assay
