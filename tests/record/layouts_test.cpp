// Holds the interval to what docs/layout.md says: it is for the mean over layouts.
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "evidence/base/error.hpp"
#include "evidence/stats/descriptive.hpp"
#include "tests/record/simulation.hpp"

namespace assay {
namespace {

// The log of an arm's time in each of the layouts that a case can have.
using Landscape = std::function<stats::Values(Arm, std::mt19937_64&)>;

stats::Values scattered(double centre, double deviation, std::mt19937_64& random) {
  stats::Values logs(kMostLayouts);
  for (double& log : logs) log = std::normal_distribution(centre, deviation)(random);
  return logs;
}

// A loop that is slow in one quarter of a cache line, and so once in every set.
stats::Values cliff_in_cache_line(double height, std::mt19937_64& random) {
  stats::Values logs(kMostLayouts);
  for (int set = 0; set < kMostLayouts; set += kLayoutsPerSet) logs[set + random() % kLayoutsPerSet] = height;
  return logs;
}

struct Tally {
  std::map<Verdict, int> verdicts;
  int covered = 0;
  int most_layouts = 0;
};

Tally gate_in_layouts(int runs, double true_mean, const Landscape& landscape, Timing timing = Timing::turns) {
  Tally tally;
  std::mt19937_64 random(23);
  for (int run = 0; run < runs; ++run) {
    const PerArm<stats::Values> logs{landscape(Arm::reference, random), landscape(Arm::subject, random)};
    Simulation simulation(timing);
    simulation.matches_layouts = true;
    simulation.stores_files = run == 0;
    simulation.call_ns = timing == Timing::turns ? 0.5e6 : 20e6;
    simulation.noise_seed = run;
    simulation.factor = [&](const SimulatedTurn& turn) { return std::exp(logs[turn.arm][turn.layout]); };
    const Record record = simulation.run(Seconds(5));
    ++tally.verdicts[record.verdict];
    const Ratio& ratio = *record.comparison->ratio;
    tally.covered += !ratio.above(std::exp(true_mean)) && !ratio.below(std::exp(true_mean)) ? 1 : 0;
    tally.most_layouts =
        std::max<int>(tally.most_layouts, std::ssize(simulation.observations.comparison->layouts->linked));
  }
  return tally;
}

TEST(Layouts, UneditedCodePassesInTheFirstLayoutsHoweverMuchTheyMatter) {
  Tally tally = gate_in_layouts(20, 0, [shared = stats::Values{}](Arm arm, std::mt19937_64& random) mutable {
    if (arm == Arm::reference) shared = cliff_in_cache_line(0.35, random);
    return shared;
  });
  EXPECT_EQ(tally.verdicts[Verdict::pass], 20);
  EXPECT_EQ(tally.most_layouts, kFirstLayouts);
}

// Taken for independent, the pairs would pin down the mean of the few layouts that were linked.
TEST(Layouts, AChangeAtTheToleranceGetsNoVerdictFromLuckyLayouts) {
  const double limit = std::log(1.02);
  Tally tally = gate_in_layouts(
      40, limit,
      [&](Arm arm, std::mt19937_64& random) {
        return scattered(arm == Arm::subject ? limit : 0, 0.02, random);
      },
      Timing::process);
  EXPECT_GE(tally.verdicts[Verdict::inconclusive], 39);
  EXPECT_GE(tally.covered, 39);
}

TEST(Layouts, FivePercentIsFoundThoughLayoutsScatter) {
  const double change = std::log(1.05);
  Tally tally = gate_in_layouts(40, change, [&](Arm arm, std::mt19937_64& random) {
    return scattered(arm == Arm::subject ? change : 0, 0.015, random);
  });
  EXPECT_GE(tally.verdicts[Verdict::regression], 38);
  EXPECT_GE(tally.covered, 39);
}

TEST(Layouts, ACliffThatAnEditOnlyMovesIsNoAlarm) {
  Tally tally =
      gate_in_layouts(40, 0, [](Arm, std::mt19937_64& random) { return cliff_in_cache_line(0.35, random); });
  EXPECT_EQ(tally.verdicts[Verdict::regression], 0);
  EXPECT_GE(tally.verdicts[Verdict::pass], 36);
  EXPECT_GE(tally.covered, 39);
}

// In three layouts of four the arms are equal, so the pairs' clipped centre alone would pass it.
TEST(Layouts, ACliffThatAnEditAddsCountsForItsShare) {
  Tally tally = gate_in_layouts(40, 0.35 / 4, [](Arm arm, std::mt19937_64& random) {
    return cliff_in_cache_line(arm == Arm::subject ? 0.35 : 0, random);
  });
  EXPECT_EQ(tally.verdicts[Verdict::pass], 0);
  EXPECT_GE(tally.verdicts[Verdict::regression], 38);
  EXPECT_GE(tally.covered, 39);
}

TEST(Layouts, CliffsThatNoSetEvensOutAreNoAlarm) {
  Tally tally = gate_in_layouts(
      40, 0,
      [](Arm, std::mt19937_64& random) {
        stats::Values logs(kMostLayouts);
        for (double& log : logs) log = random() % 4 == 0 ? 0.2 : 0;
        return logs;
      },
      Timing::process);
  EXPECT_EQ(tally.verdicts[Verdict::regression], 0);
  EXPECT_GE(tally.covered, 39);
}

TEST(Layouts, APairOutsideTheLinkedLayoutsIsRefused) {
  Simulation simulation(Timing::process);
  simulation.matches_layouts = true;
  simulation.observations.plan.pairs = 12;
  ASSERT_TRUE(is_limited_by(simulation.run(), "matched_layouts"));
  simulation.observations.comparison->pairs[3].layout = kFirstLayouts;
  EXPECT_THROW(check_schedule(*simulation.observations.comparison, simulation.observations.plan.seed), Error);
}

}  // namespace
}  // namespace assay
