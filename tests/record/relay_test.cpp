// When `auto` takes a relay, and how solo pairs hold it to account.
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "evidence/gate/undecided.hpp"
#include "harness/runner/pairings/relay_style.hpp"
#include "tests/record/simulation.hpp"

namespace assay {
namespace {

// A concurrent command on two cores. The candidate takes `solo` times as long alone, and `relayed` in a
// relay.
class ThreadedCommand : public Simulation {
 public:
  ThreadedCommand(double solo, double relayed, double solo_scatter = 0.03, std::uint64_t seed = 1)
      : Simulation(Timing::process), random_(seed) {
    observations.plan.concurrent = true;
    noise_seed = seed;
    noise = 0.01;
    factor = [=, this](const SimulatedTurn& turn) {
      const bool is_relayed = turn.pairing == Pairing::relay;
      const double mood = is_relayed ? 1 : std::exp(std::normal_distribution(0.0, solo_scatter)(random_));
      return mood * (turn.arm == Arm::reference ? 1 : is_relayed ? relayed : solo);
    };
    amend = [this](Arm arm, Pairing pairing, Process& process) {
      process.other_threads_cpu_ns = process.wall_ns;
      process.user_ns = 2 * process.wall_ns;
      also(arm, pairing, process);
      if (pairing != Pairing::relay) return;
      if (!process.relay) process.relay = {50, process.wall_ns};
      process.relay->stopped_ns = 50'000'000;
      process.wall_ns += process.relay->stopped_ns;
    };
  }

  std::function<void(Arm, Pairing, Process&)> also = [](Arm, Pairing, Process&) {};

 private:
  std::mt19937_64 random_;
};

std::map<Verdict, int> verdicts_of(int runs, double solo, double relayed, double solo_scatter) {
  std::map<Verdict, int> verdicts;
  for (int run = 0; run < runs; ++run) {
    ThreadedCommand simulation(solo, relayed, solo_scatter, run);
    simulation.stores_files = false;
    ++verdicts[simulation.run(Seconds(30)).verdict];
  }
  return verdicts;
}

TEST(Relay, PairsThreadedWorkAndLeavesOutTheTimeSpentStopped) {
  const Record record = ThreadedCommand(1.05, 1.05).run();
  EXPECT_EQ(record.comparison->pairing, Pairing::relay);
  EXPECT_EQ(record.verdict, Verdict::regression);
  EXPECT_NEAR(record.comparison->ratio->estimate, 1.05, 0.006);
}

TEST(Relay, LeavesOutWhatOtherProgramsTook) {
  ThreadedCommand simulation(1, 1);
  simulation.also = [](Arm arm, Pairing pairing, Process& process) {
    if (arm == Arm::reference || pairing != Pairing::relay) return;
    process.relay = {50, 2 * process.wall_ns, process.wall_ns};
    process.wall_ns *= 2;
  };
  const Record record = simulation.run();
  EXPECT_EQ(record.comparison->pairing, Pairing::relay);
  EXPECT_EQ(record.verdict, Verdict::pass);
}

TEST(Relay, NeedsTheUsersWordForACommand) {
  ThreadedCommand simulation(1.02, 1.02);
  simulation.observations.plan.concurrent = false;
  const Record record = simulation.run(Seconds(2));
  EXPECT_EQ(record.comparison->pairing, Pairing::alternate);
  EXPECT_TRUE(is_limited_by(record, "not_concurrent"));
}

TEST(Relay, FallsBackFromWhatItHidesOrMakesUp) {
  for (const auto& [record, verdict] : {std::pair(ThreadedCommand(1.15, 1).run(), Verdict::regression),
                                        std::pair(ThreadedCommand(0.95, 1.1).run(), Verdict::pass)}) {
    EXPECT_EQ(record.verdict, verdict);
    EXPECT_TRUE(is_limited_by(record, "relay_distorts"));
  }
}

TEST(Relay, NoisySoloPairsDoNotBackAnAlarmThatCostsNoCpuTime) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    ThreadedCommand simulation(1, 1.18, 0.2, seed);
    simulation.stores_files = false;
    simulation.also = [](Arm, Pairing, Process& process) { process.user_ns = 100'000'000; };
    EXPECT_NE(simulation.run(Seconds(5)).verdict, Verdict::regression) << seed;
  }
}

// The timed thread never waits, and gets a third of a core.
TEST(Relay, TimeLostToABenchmarksOwnChildrenCounts) {
  Simulation simulation(Timing::turns);
  simulation.amend = [](Arm arm, Pairing, Process& process) {
    if (arm == Arm::reference) return;
    for (Turn& turn : process.turns) turn.wall_ns *= 3;
    process.wall_ns *= 3;
    process.tree_cpu_ns = 2 * process.wall_ns;
  };
  const Record record = simulation.run();
  EXPECT_EQ(record.comparison->pairing, Pairing::relay);
  EXPECT_EQ(record.verdict, Verdict::regression);
}

TEST(Relay, AskedForByNameCannotPassWhatItHides) {
  ThreadedCommand simulation(1.15, 1);
  simulation.observations.plan.pairing = Pairing::relay;
  EXPECT_EQ(simulation.run().verdict, Verdict::inconclusive);
}

TEST(Relay, GivesNoPassWhileSoloPairsAreTooNoisyToBearItOut) {
  const Record record = ThreadedCommand(1, 1, 0.5).run(Seconds(4));
  EXPECT_EQ(record.verdict, Verdict::inconclusive);
  EXPECT_TRUE(is_limited_by(record, "solo_pairs_undecided"));
}

// The command prints a rate, and the candidate's is a tenth lower.
Record gate_on_own_figure(bool clock_stops) {
  ThreadedCommand simulation(1.1, 1.1, 0.01);
  simulation.observations.plan.parse_gates({"output:(.*)/s", true});
  simulation.also = [=](Arm, Pairing pairing, Process& process) {
    const bool counts_partner = pairing == Pairing::relay && !clock_stops;
    process.values["output"] = 1e9 / (process.wall_ns + (counts_partner ? 50e6 : 0));
  };
  return simulation.run();
}

TEST(Relay, PairsAProgramsOwnFigureOnlyIfItsClockStops) {
  const Record stopped = gate_on_own_figure(true);
  EXPECT_EQ(stopped.comparison->pairing, Pairing::relay);
  const Record running = gate_on_own_figure(false);
  EXPECT_TRUE(is_limited_by(running, "clock_runs_on"));
  for (const Record* record : {&stopped, &running}) {
    EXPECT_EQ(record->verdict, Verdict::regression);
    EXPECT_NEAR(record->comparison->ratio->estimate, 1 / 1.1, 0.012);
  }
}

TEST(Relay, TurnsGrowOnlyIfShortOnesCostMuchCpuTime) {
  const auto turn_for = [](double cost) {
    ThreadedCommand simulation(1, 1, 0.01);
    simulation.observations.plan.pairs = 5;
    simulation.also = [=](Arm, Pairing pairing, Process& process) {
      if (pairing == Pairing::relay) process.user_ns = std::llround(*process.user_ns * cost);
    };
    simulation.run();
    return relay_style_for(simulation.observations).turn;
  };
  EXPECT_EQ(turn_for(1.03), std::chrono::milliseconds(1));
  EXPECT_EQ(turn_for(1.2), std::chrono::milliseconds(4));
}

TEST(Guarantees, ASlowdownOfSixPercentThatARelayHidesWhollyDoesNotPass) {
  for (const double scatter : {0.01, 0.03, 0.06})
    EXPECT_LE(verdicts_of(100, 1.06, 1, scatter)[Verdict::pass], 2) << scatter;
}

TEST(Guarantees, UnchangedThreadedWorkPasses) {
  auto verdicts = verdicts_of(100, 1, 1, 0.04);
  EXPECT_EQ(verdicts[Verdict::regression], 0);
  EXPECT_GE(verdicts[Verdict::pass], 97);
}

}  // namespace
}  // namespace assay
