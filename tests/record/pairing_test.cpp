#include <gtest/gtest.h>

#include "evidence/support/text.hpp"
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

TEST(Pairing, AddedSleepIsARegression) {
  Simulation simulation(Timing::process);
  simulation.observations.plan.concurrent = true;
  simulation.amend = add_sleep;
  const Record record = simulation.run();
  EXPECT_EQ(record.comparison->pairing, Pairing::alternate);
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

TEST(Pairing, AnArmThatIsSlowerPairedThanAloneMakesAutoFallBack) {
  Simulation simulation(Timing::process);
  simulation.observations.plan.concurrent = true;
  simulation.factor = [](const SimulatedTurn& turn) {
    return turn.arm == Arm::subject || turn.pairing == Pairing::duet ? 1.3 : 1;
  };
  const Record record = simulation.run();
  EXPECT_EQ(record.verdict, Verdict::regression);
  EXPECT_TRUE(is_limited_by(record, "cache_interference"));
}

TEST(Pairing, AnEqualSmallCostOfFollowingThePartnerIsHarmless) {
  Simulation simulation(Timing::turns);
  simulation.factor = [](const SimulatedTurn& turn) { return turn.follows_partner ? 1.04 : 1; };
  const Record record = simulation.run();
  EXPECT_EQ(record.comparison->pairing, Pairing::lockstep);
  EXPECT_EQ(record.verdict, Verdict::pass);
}

// No brief process lives to its 100th call.
TEST(Pairing, StallsThatOnlyALongProcessHasForbidAPass) {
  Simulation simulation(Timing::turns);
  simulation.factor = [](const SimulatedTurn& turn) {
    return turn.arm == Arm::subject && turn.number % 100 == 99 ? 11 : 1;
  };
  const Record record = simulation.run();
  EXPECT_EQ(record.verdict, Verdict::inconclusive);
  EXPECT_TRUE(is_limited_by(record, "stalls"));
}

TEST(Pairing, ARecurringCostThatTrimmingHidesIsARegression) {
  Simulation simulation(Timing::turns);
  simulation.factor = [](const SimulatedTurn& turn) {
    return turn.arm == Arm::subject && turn.number % 10 == 9 ? 1.4 : 1;
  };
  const Record record = simulation.run();
  EXPECT_EQ(record.verdict, Verdict::regression);
  EXPECT_NEAR(record.comparison->ratio->estimate, 1.04, 0.003);
}

TEST(Pairing, CostlySetUpGetsADuet) {
  Simulation simulation(Timing::turns);
  simulation.observations.comparison->turn_setup_ns = 20'000'000;
  const Record record = simulation.run();
  EXPECT_EQ(record.comparison->pairing, Pairing::duet);
  EXPECT_TRUE(contains(record.comparison->pairing_reason, "20.0 ms of set-up"));
}

TEST(Pairing, TwoThatDoNotFitInMemoryAlternate) {
  Simulation simulation(Timing::turns);
  simulation.observations.host.emplace().available_memory_bytes = 1000;
  simulation.amend = [](Arm, Pairing, Process& process) { process.peak_rss_bytes = 600; };
  EXPECT_EQ(simulation.run().comparison->pairing, Pairing::alternate);
}

}  // namespace
}  // namespace assay
