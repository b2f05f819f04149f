#include <gtest/gtest.h>

#include <set>

#include "tests/history/simulated_gates.hpp"

namespace assay {
namespace {

constexpr GateModel kLockstep{0.005, 0.015};
constexpr GateModel kAlternating{0.03, 0.06};
constexpr GateModel kHeavyTailed{0.01, 0.015, 0.1};

TEST(Drift, UnchangedCodeIsFlaggedAndMissedByAnIntervalAtMostOnePercentOfTheTime) {
  Draws draws(1);
  for (const GateModel& model : {kLockstep, kAlternating, kHeavyTailed}) {
    const auto pool = gate_pool(1, model, 150, draws);
    for (const int steps : {2, 10, 60}) {
      // With no drift tolerated, every stretch lies on the boundary.
      const HistoryRates rates = history_rates(pool, {1, steps, 500, 0.0}, draws);
      EXPECT_LE(rates.flagged, 0.01) << model.noise << " over " << steps;
      EXPECT_LE(rates.low_too_high, 0.01) << model.noise << " over " << steps;
      EXPECT_LE(rates.high_too_low, 0.01) << model.noise << " over " << steps;
    }
  }
}

TEST(Drift, HalfAPercentACommitIsFoundThoughEveryGatePasses) {
  Draws draws(2);
  const auto pool = gate_pool(1.005, kLockstep, 150, draws);
  for (const Measurement& gate : pool) ASSERT_FALSE(gate.is_caught);
  const HistoryRates rates = history_rates(pool, {1.005, 30, 200}, draws);
  EXPECT_GE(rates.flagged, 0.95);
  EXPECT_LE(rates.low_too_high + rates.high_too_low, 0.02);
}

TEST(Chain, OneStepKeepsItsGatesInterval) {
  const Estimate total = step_of({{1.01, 1.002, 1.03}, Scale::ratio, 0.99, 0.99})->interval(0.01);
  EXPECT_NEAR(*total.low, 1.002, 1e-12);
  EXPECT_NEAR(*total.high, 1.03, 1e-12);
}

TEST(Chain, AnyTangleOfStepsGivesEachCommitOnePointAfterItsBaseline) {
  Draws draws(3);
  for (int round = 0; round < 200; ++round) {
    // Each commit has a true level, so every path between two commits has the same product.
    const auto level = [](const std::string& commit) { return 1 + 0.01 * std::stoi(commit); };
    std::set<std::string> commits;
    Measurements measurements;
    for (int i = 0; i < 12; ++i) {
      const std::size_t first = draws.below(8);
      const std::string from = std::to_string(first);
      const std::string to = std::to_string((first + 1 + draws.below(7)) % 8);
      const double ratio = level(to) / level(from);
      measurements.read.push_back({.observations_sha256 = std::to_string(i),
                                   .point = {to},
                                   .metric = "count",
                                   .max_slowdown = 0.02,
                                   .baseline_commit = from,
                                   .step = step_of({{ratio, ratio, ratio}})});
      commits.insert({from, to});
    }
    const auto points = make_history(measurements, {}).workloads.at(0).points;
    ASSERT_EQ(points.size(), commits.size());
    for (std::int64_t i = 0; i < std::ssize(points); ++i) {
      if (!points[i].baseline) continue;
      ASSERT_LT(*points[i].baseline, i);
      EXPECT_NEAR(points[i].total->estimate,
                  level(*points[i].commit) / level(*points[*points[i].origin].commit), 1e-12);
    }
  }
}

}  // namespace
}  // namespace assay
