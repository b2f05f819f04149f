#include <gtest/gtest.h>

#include <cmath>

#include "evidence/base/text.hpp"
#include "harness/runner/pairings/turn_length.hpp"
#include "tests/record/simulation.hpp"

namespace assay {
namespace {

// The candidate takes a quarter longer alone, and the same CPU time.
void add_sleep(Arm arm, Pairing /*pairing*/, Process& process) {
  if (arm == Arm::reference) return;
  process.wall_ns += process.wall_ns / 4;
  process.waits = 2;
}

TEST(Pairing, AConcurrentCommandThatOnlyComputesGetsADuet) {
  Simulation simulation(Timing::process);
  simulation.observations.plan.concurrent = true;
  const Record record = simulation.run();
  EXPECT_EQ(record.comparison->pairing, Pairing::duet);
  EXPECT_EQ(record.verdict, Verdict::pass);
}

TEST(Pairing, ADuetOfCommandsAllowsForTheSharedExit) {
  Simulation simulation(Timing::process);
  simulation.observations.plan.concurrent = true;
  simulation.observations.plan.pairs = 200;
  simulation.noise = 0.001;
  simulation.factor = [](const SimulatedTurn& turn) {  // 2.2% slower, of which a duet hides 0.15 ms
    if (turn.arm == Arm::reference) return 1.0;
    return turn.pairing == Pairing::duet ? 1.019 : 1.022;
  };
  const Record record = simulation.run();
  EXPECT_GE(record.comparison->ratio->high, 1.022);
  EXPECT_EQ(record.verdict, Verdict::inconclusive);
}

TEST(Pairing, ACommandTooShortForADuetAlternates) {
  Simulation simulation(Timing::process);
  simulation.observations.plan.concurrent = true;
  simulation.call_ns = 5e6;
  const Record record = simulation.run();
  EXPECT_EQ(record.comparison->pairing, Pairing::alternate);
  EXPECT_EQ(record.verdict, Verdict::pass);
}

TEST(Pairing, FixedPairsAlsoWaitForTheSoloPairsThatCanCondemn) {
  Simulation simulation(Timing::turns);
  simulation.observations.plan.pairs = 14;
  simulation.factor = [](const SimulatedTurn& turn) {
    return turn.arm == Arm::subject || turn.pairing == Pairing::lockstep ? 1.3 : 1;
  };
  EXPECT_EQ(simulation.run().verdict, Verdict::regression);
}

// A hundred brief pairs would water one long pair's 7% down to 1%.
TEST(Pairing, LateStallsAreNotWateredDownByManyBriefPairs) {
  Simulation simulation(Timing::turns);
  simulation.factor = [](const SimulatedTurn& turn) {
    return turn.arm == Arm::subject && turn.number % 100 == 99 ? 8 : 1;
  };
  simulation.amend = [process_count = 0](Arm arm, Pairing pairing, Process& process) mutable {
    if (arm == Arm::reference || pairing != Pairing::lockstep) return;
    const double luck = ++process_count % 2 == 0 ? 1.06 : 1 / 1.06;
    for (Turn& turn : process.turns) turn.wall_ns = turn.cpu_ns = std::llround(turn.wall_ns * luck);
  };
  const Record record = simulation.run(Seconds(20));
  EXPECT_NE(record.verdict, Verdict::pass);
}

TEST(Pairing, AddedSleepIsARegression) {
  Simulation simulation(Timing::process);
  simulation.observations.plan.concurrent = true;
  simulation.amend = add_sleep;
  const Record record = simulation.run();
  EXPECT_EQ(record.comparison->pairing, Pairing::relay);
  EXPECT_EQ(record.verdict, Verdict::regression);
}

TEST(Pairing, ADuetThatWasInsistedOnCannotPassAddedSleep) {
  Simulation simulation(Timing::process);
  simulation.observations.plan.concurrent = true;
  simulation.observations.plan.pairing = Pairing::duet;
  simulation.amend = add_sleep;
  const Record record = simulation.run();
  EXPECT_EQ(record.verdict, Verdict::inconclusive);
  EXPECT_TRUE(is_limited_by(record, "waiting"));
}

TEST(Pairing, TimeQueuedBehindOtherProgramsIsNoWaiting) {
  Simulation simulation(Timing::process);
  simulation.observations.plan.concurrent = true;
  simulation.amend = [](Arm, Pairing, Process& process) {
    process.queued_ns = process.wall_ns;
    process.wall_ns *= 2;
    process.waits = 3;
  };
  EXPECT_EQ(simulation.run().comparison->pairing, Pairing::duet);
}

TEST(Pairing, LostParallelismIsARegression) {
  Simulation simulation(Timing::turns);
  simulation.amend = [](Arm arm, Pairing pairing, Process& process) {
    if (arm == Arm::subject || pairing != Pairing::alternate) return;
    for (Turn& turn : process.turns) turn.wall_ns /= 2;
  };
  const Record record = simulation.run();
  EXPECT_EQ(record.verdict, Verdict::regression);
  EXPECT_NEAR(record.comparison->ratio->estimate, 2, 0.02);
}

// The candidate is 6% slower, and slows the baseline's next turn by as much.
TEST(Pairing, ACacheHungryCandidateMakesAutoFallBack) {
  Simulation simulation(Timing::turns);
  simulation.factor = [](const SimulatedTurn& turn) {
    return turn.arm == Arm::subject || turn.follows_partner ? 1.06 : 1;
  };
  const Record record = simulation.run();
  EXPECT_EQ(record.verdict, Verdict::regression);
  EXPECT_EQ(record.comparison->pairing, Pairing::alternate);
  EXPECT_NEAR(record.comparison->ratio->estimate, 1.06, 0.005);
  EXPECT_TRUE(is_limited_by(record, "cache_interference"));
}

Record gate_concurrent_command(double candidate, double paired_baseline, double paired_candidate) {
  Simulation simulation(Timing::process);
  simulation.observations.plan.concurrent = true;
  simulation.factor = [=](const SimulatedTurn& turn) {
    if (turn.pairing == Pairing::duet) return turn.arm == Arm::subject ? paired_candidate : paired_baseline;
    return turn.arm == Arm::subject ? candidate : 1;
  };
  return simulation.run();
}

TEST(Pairing, AnArmThatIsSlowerPairedThanAloneMakesAutoFallBack) {
  const Record record = gate_concurrent_command(1.04, 1.3, 1.3);
  EXPECT_EQ(record.verdict, Verdict::regression);
  EXPECT_TRUE(is_limited_by(record, "cache_interference"));
}

// Neither arm is 15% slower paired than alone.
TEST(Pairing, ARatioThatSoloPairsContradictMakesAutoFallBack) {
  for (const auto& [record, verdict] :
       {std::pair(gate_concurrent_command(1.1, 1.1, 1.1), Verdict::regression),
        std::pair(gate_concurrent_command(1, 1, 1.1), Verdict::pass),
        std::pair(gate_concurrent_command(1.45, 1, 1), Verdict::regression)}) {
    EXPECT_EQ(record.verdict, verdict);
    EXPECT_TRUE(is_limited_by(record, "solo_ratio_differs"));
  }
}

TEST(Pairing, ThreadsThatWereNotMeasuredAreNotTakenForIdle) {
  Simulation simulation(Timing::process);
  simulation.observations.plan.concurrent = true;
  simulation.observations.plan.pairing = Pairing::duet;
  simulation.amend = [](Arm, Pairing, Process& process) { process.other_threads_cpu_ns.reset(); };
  const Record record = simulation.run();
  EXPECT_EQ(record.verdict, Verdict::inconclusive);
  EXPECT_TRUE(is_limited_by(record, "threads_unknown"));
}

// Whether long turns are chosen for arms whose turn takes `cost` times as long after the partner's.
bool chooses_long_turns(double cost) {
  Simulation simulation(Timing::turns);
  simulation.noise = 0.03;
  simulation.factor = [cost](const SimulatedTurn& turn) { return turn.follows_partner ? cost : 1; };
  simulation.observations.plan.pairs = 20;
  simulation.observations.plan.pairing = Pairing::lockstep;
  simulation.run();
  return needs_long_turns(simulation.observations.plan.seed, [&](std::size_t index) {
    return simulation.observations.comparison->pairs.at(index);
  });
}

TEST(Pairing, TurnsGrowOnlyIfFollowingThePartnerIsCostly) {
  EXPECT_FALSE(chooses_long_turns(1.01));
  EXPECT_TRUE(chooses_long_turns(1.2));
}

TEST(Pairing, AnEqualSmallCostOfFollowingThePartnerIsHarmless) {
  Simulation simulation(Timing::turns);
  simulation.factor = [](const SimulatedTurn& turn) { return turn.follows_partner ? 1.04 : 1; };
  const Record record = simulation.run();
  EXPECT_EQ(record.comparison->pairing, Pairing::lockstep);
  EXPECT_EQ(record.verdict, Verdict::pass);
}

// No brief process lives to its 100th call.
TEST(Pairing, StallsThatOnlyALongProcessHasAreARegression) {
  Simulation simulation(Timing::turns);
  simulation.factor = [](const SimulatedTurn& turn) {
    return turn.arm == Arm::subject && turn.number % 100 == 99 ? 11 : 1;
  };
  const Record record = simulation.run();
  EXPECT_EQ(record.verdict, Verdict::regression);
  EXPECT_NEAR(record.comparison->ratio->estimate, 1.1, 0.005);
}

TEST(Pairing, ARecurringCostThatTheMedianHidesIsARegression) {
  Simulation simulation(Timing::turns);
  simulation.factor = [](const SimulatedTurn& turn) {
    return turn.arm == Arm::subject && turn.number % 10 == 9 ? 1.4 : 1;
  };
  const Record record = simulation.run();
  EXPECT_EQ(record.verdict, Verdict::regression);
  EXPECT_NEAR(record.comparison->ratio->estimate, 1.04, 0.003);
}

TEST(Pairing, ThePairsThatTheRemedyAsksForGiveAnIntervalOfTotals) {
  const auto run_pairs = [](std::int64_t pairs) {
    Simulation simulation(Timing::turns);
    simulation.observations.plan.pairs = pairs;
    simulation.factor = [](const SimulatedTurn& turn) {
      return turn.arm == Arm::reference ? 1 : turn.number % 10 == 9 ? 3 : 2;
    };
    const Record record = simulation.run();
    return std::pair(record, fewest_pairs(simulation.observations, kNewestEdition));
  };
  const auto [unbounded, needed] = run_pairs(12);
  ASSERT_TRUE(is_limited_by(unbounded, "few_pairs"));
  EXPECT_GT(needed, 12);
  EXPECT_EQ(run_pairs(needed).first.verdict, Verdict::regression);
}

TEST(Pairing, CostlySetUpGetsADuet) {
  Simulation simulation(Timing::turns);
  simulation.observations.comparison->turn_setup_ns = 20'000'000;
  const Record record = simulation.run();
  EXPECT_EQ(record.comparison->pairing, Pairing::duet);
  EXPECT_TRUE(contains(record.comparison->pairing_reason.text, "20.0 ms of set-up"));
}

TEST(Pairing, TwoThatDoNotFitInMemoryAlternate) {
  Simulation simulation(Timing::turns);
  simulation.observations.host.emplace().available_memory_bytes = 1000;
  simulation.amend = [](Arm, Pairing, Process& process) { process.peak_rss_bytes = 600; };
  EXPECT_EQ(simulation.run().comparison->pairing, Pairing::alternate);
}

}  // namespace
}  // namespace assay
