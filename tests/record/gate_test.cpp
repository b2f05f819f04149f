#include <gtest/gtest.h>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/gate/undecided.hpp"
#include "tests/record/simulation.hpp"

namespace assay {
namespace {

TEST(Gate, FindsOnePercentAndStopsAtOnce) {
  Simulation simulation(Timing::turns);
  simulation.observations.plan.max_slowdown = 0;
  simulation.slow_candidate_by(1.01);
  const Record record = simulation.run();
  EXPECT_EQ(record.verdict, Verdict::regression);
  EXPECT_EQ(record.comparison->pairing, Pairing::lockstep);
  EXPECT_TRUE(record.comparison->ratio->low < 1.01 && record.comparison->ratio->high > 1.01);
  EXPECT_LT(record.comparison->pairs, 20);
  EXPECT_NEAR(record.comparison->reference->per_call->median_ns, 1e6, 1e4);
}

TEST(Gate, AChangeWithinToleranceCanPassAndStillBeShown) {
  Simulation simulation(Timing::turns);
  simulation.observations.plan.max_slowdown = 0.10;
  simulation.slow_candidate_by(1.04);
  const Record record = simulation.run();
  EXPECT_EQ(record.verdict, Verdict::pass);
  EXPECT_EQ(record.comparison->change, Change::slower);
  EXPECT_GE(record.comparison->solo_pairs, 3);
}

TEST(Gate, ATwofoldSlowdownOfAFiveSecondCommandFailsByDefault) {
  Simulation simulation(Timing::process);
  simulation.call_ns = 5e9;
  simulation.noise = 0.1;
  simulation.slow_candidate_by(2);
  const Record record = simulation.run();
  EXPECT_EQ(record.verdict, Verdict::regression);
  EXPECT_LT(record.comparison->duration_s, 200);
}

TEST(Gate, AGivenTimeIsNotExtendedAndTheRestIsEstimated) {
  Simulation simulation(Timing::process);
  simulation.call_ns = 5e9;
  simulation.slow_candidate_by(2);
  const Record record = simulation.run(Seconds(40));
  EXPECT_EQ(record.verdict, Verdict::inconclusive);
  EXPECT_EQ(record.comparison->pairs, 2);
  EXPECT_TRUE(is_limited_by(record, "few_pairs"));
  EXPECT_GE(record.comparison->more_time_to_decide_s, 7 * 15);  // seven more pairs of 15 s
  EXPECT_TRUE(is_worrying_undecided(simulation.observations, kNewestEdition, &*record.comparison, {}));
}

TEST(Gate, NoiseAroundNoChangeIsUndecidedButNoWorry) {
  Simulation simulation(Timing::process);
  simulation.call_ns = 100e6;
  simulation.noise = 0.1;
  simulation.observations.plan.max_slowdown = 0;
  const Record record = simulation.run();
  EXPECT_EQ(record.verdict, Verdict::inconclusive);
  EXPECT_LT(record.comparison->duration_s, 11);
  EXPECT_TRUE(is_limited_by(record, "not_concurrent"));
  EXPECT_FALSE(is_worrying_undecided(simulation.observations, kNewestEdition, &*record.comparison, {}));
}

TEST(Gate, ASuiteSharesItsChanceOfAFalseAlarm) {
  Simulation simulation(Timing::process);
  simulation.observations.identity.suite_size = 900;
  simulation.slow_candidate_by(2);
  const Record record = simulation.run();
  EXPECT_EQ(record.verdict, Verdict::regression);
  EXPECT_NEAR(record.comparison->ratio->low_level, 1 - 0.01 / 900, 1e-12);
  EXPECT_NEAR(record.comparison->ratio->high_level, 0.99, 1e-12);
  EXPECT_GE(record.comparison->pairs, 17);  // 2^-17 is the first power below 0.01 / 900
}

TEST(Gate, FixedPairsNeverStopEarly) {
  Simulation simulation(Timing::turns);
  simulation.observations.plan.pairs = 30;
  simulation.slow_candidate_by(3);
  const Record record = simulation.run();
  EXPECT_EQ(record.comparison->pairs, 30);
  EXPECT_EQ(std::count(record.comparison->order.begin(), record.comparison->order.end(), "baseline"), 15);
}

Record compare_counts(double baseline, double candidate, const char* metric = "counter:n") {
  Simulation simulation(Timing::process);
  simulation.observations.plan.metric = parse_metric(metric);
  simulation.amend = [&](Arm arm, Pairing, Process& process) {
    process.values[metric] = arm == Arm::subject ? candidate : baseline;
  };
  return simulation.run();
}

TEST(Gate, CountsThatAgreeNeedNoStatistics) {
  EXPECT_EQ(compare_counts(100, 102).verdict, Verdict::pass);
  const Record record = compare_counts(100, 103);
  EXPECT_EQ(record.verdict, Verdict::regression);
  EXPECT_EQ(record.comparison->pairs, 3);
  EXPECT_EQ(record.comparison->ratio->low, 1.03);
}

TEST(Gate, AZeroBaselineGivesADifference) {
  const Record record = compare_counts(0, 3);
  EXPECT_EQ(record.verdict, Verdict::regression);
  EXPECT_EQ(record.comparison->ratio->scale, Scale::difference);
  EXPECT_EQ(record.comparison->ratio->estimate, 3);
  EXPECT_EQ(compare_counts(0, 0).verdict, Verdict::pass);
}

TEST(Gate, ARateIsWorseWhenLower) {
  EXPECT_EQ(compare_counts(100, 90, "counter:items_per_second").verdict, Verdict::regression);
  EXPECT_EQ(compare_counts(100, 110, "counter:items_per_second").comparison->change, Change::faster);
}

TEST(Budgets, UseIntervalsAndTheSameVerdicts) {
  const auto verdict_of = [](const char* budget) {
    Simulation simulation(Timing::turns, false);
    simulation.noise = 0.1;
    simulation.observations.plan.budgets = {parse_budget(budget, {})};
    return simulation.run(Seconds(20)).verdict;
  };
  EXPECT_EQ(verdict_of("median<1.05ms"), Verdict::pass);
  EXPECT_EQ(verdict_of("p99<1.05ms"), Verdict::regression);
  EXPECT_EQ(verdict_of("mean<1ms"), Verdict::inconclusive);
  EXPECT_EQ(verdict_of("peak_rss<1GiB"), Verdict::inconclusive);  // never measured, so no pass
}

TEST(Overhead, OnePairWithTheProfiledRunFasterIsInconclusive) {
  Simulation simulation(Timing::process, false);
  simulation.observations.plan.pairs = 1;
  simulation.slow_candidate_by(0.9);
  const Record record = simulation.run();
  EXPECT_EQ(record.verdict, Verdict::measured);
  EXPECT_EQ(record.paired_execution->assessment, Verdict::inconclusive);
  EXPECT_TRUE(contains(record.conclusion, "The cost of profiling is inconclusive."));
}

TEST(Overhead, IsStatedWithItsInterval) {
  Simulation simulation(Timing::process, false);
  simulation.slow_candidate_by(1.2);
  const Record record = simulation.run();
  EXPECT_EQ(record.paired_execution->assessment, Verdict::measured);
  EXPECT_TRUE(record.paired_execution->ratio->low < 1.2 && record.paired_execution->ratio->high > 1.2);
}

TEST(Schedule, AnOrderThatDoesNotFollowFromTheSeedIsRefused) {
  Simulation simulation(Timing::process);
  simulation.run();
  Arm& first = simulation.observations.comparison->pairs[3].first;
  first = other(first);
  EXPECT_THROW(make_record(simulation.observations, kNewestEdition, {}), Error);
}

}  // namespace
}  // namespace assay
