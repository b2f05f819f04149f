#pragma once

// Made-up workloads whose true gain is known, some of which look better than they are.

#include <cmath>
#include <random>

#include "evidence/gate/pairing.hpp"
#include "tests/record/simulation.hpp"

namespace assay {

enum class Trap {
  none,           // whole commands that alternate
  none_in_turns,  // a callable in lockstep
  pairing,        // the gain is `seen` in lockstep, and the true one in solo pairs
  relay,          // the same for a relay of threaded commands
  first_calls,    // it is `seen` in restarted loops; later calls make the true one
  slow_mode,      // it is `seen` in four processes of five; the fifth makes the true one
  layouts,        // each layout has luck of its own
  cliff,          // it is `seen` in three layouts of four; the fourth makes the true one
};

// Each is a ratio of times.
struct ClaimScenario {
  Trap trap = Trap::none;
  double claimed = 0.9;
  double truth = 0.9;
  double seen = truth;
};

class SimulatedClaim : public Simulation {
 public:
  SimulatedClaim(const ClaimScenario& scenario, std::uint64_t seed)
      : Simulation(is_command(scenario.trap) ? Timing::process : Timing::turns),
        scenario_(scenario),
        random_(seed) {
    observations.plan.min_speedup = 1 - scenario.claimed;
    observations.plan.concurrent = scenario.trap == Trap::relay;
    matches_layouts = scenario.trap == Trap::layouts || scenario.trap == Trap::cliff;
    stores_files = false;
    noise_seed = seed;
    for (double& luck : layout_luck_) luck = scenario.trap == Trap::layouts ? scatter(0.02) : 1;
    factor = [this](const SimulatedTurn& turn) { return turn.arm == Arm::subject ? ratio_in(turn) : 1; };
    amend = [this](Arm arm, Pairing pairing, Process& process) { amend_process(arm, pairing, process); };
  }

 private:
  static bool is_command(Trap trap) {
    return trap != Trap::none_in_turns && trap != Trap::pairing && trap != Trap::first_calls;
  }

  double scatter(double deviation) { return std::exp(std::normal_distribution(0.0, deviation)(random_)); }

  double ratio_in(const SimulatedTurn& turn) {
    const auto [trap, claimed, truth, seen] = scenario_;
    if (trap == Trap::pairing || trap == Trap::relay) return is_solo(turn.pairing) ? truth : seen;
    // An unbroken loop has 300 calls.
    if (trap == Trap::first_calls) return turn.number < 100 ? seen : (3 * truth - seen) / 2;
    if (trap == Trap::slow_mode) return random_() % 5 == 0 ? 5 * truth - 4 * seen : seen;
    if (trap == Trap::cliff) return turn.layout % 4 == 3 ? std::pow(truth, 4) / std::pow(seen, 3) : seen;
    return truth * layout_luck_[turn.layout];
  }

  void amend_process(Arm /*arm*/, Pairing pairing, Process& process) {
    const double mood = scatter(is_solo(pairing) ? 0.03 : 0.005);
    process.user_ns = process.wall_ns = std::llround(process.wall_ns * mood);
    for (Turn& turn : process.turns) turn.wall_ns = turn.cpu_ns = std::llround(turn.wall_ns * mood);
    if (scenario_.trap != Trap::relay) return;
    process.other_threads_cpu_ns = process.wall_ns;
    process.user_ns = 2 * process.wall_ns;
    if (pairing == Pairing::relay) process.relay = {50, process.wall_ns};
  }

  ClaimScenario scenario_;
  std::mt19937_64 random_;
  std::array<double, kMostLayouts> layout_luck_{};
};

struct ClaimTally {
  std::map<Verdict, int> verdicts;
  double seconds = 0;  // of made-up time, on average
};

inline ClaimTally tally_claims(const ClaimScenario& scenario, int runs, std::optional<Seconds> time = {}) {
  ClaimTally tally;
  for (int run = 0; run < runs; ++run) {
    const Record record = SimulatedClaim(scenario, run).run(time);
    ++tally.verdicts[record.verdict];
    tally.seconds += record.comparison->duration_s / runs;
  }
  return tally;
}

}  // namespace assay
