#include "evidence/stats/differences.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tests/stats/draws.hpp"

namespace assay::stats {
namespace {

MeasuredDifference measured(std::size_t from, std::size_t to, double value, double width) {
  return {from, to, {value, value - width, value + width}, width};
}

TEST(Differences, AddUpAlongAChainInEitherDirection) {
  const std::vector chain{measured(2, 0, 5, 1), measured(2, 1, 7, 0.5)};
  const Estimate gap = FittedDifferences(3, chain).between(0, 1);
  EXPECT_DOUBLE_EQ(gap.estimate, 2);
  EXPECT_DOUBLE_EQ(*gap.low, 0.5);
  EXPECT_DOUBLE_EQ(*gap.high, 3.5);
}

// Least squares spreads the misfit of a circle, here 3, over its sides by their variances: 1, 1 and 4.
TEST(Differences, ShareOutTheMisfitOfACircle) {
  const std::vector circle{measured(0, 1, 10, 1), measured(1, 2, 10, 1), measured(0, 2, 23, 2)};
  const FittedDifferences fit(3, circle);
  EXPECT_NEAR(fit.position(1), 10.5, 1e-12);
  EXPECT_NEAR(fit.position(2), 21, 1e-12);
}

TEST(Differences, ThatContradictEachOtherGiveWideBounds) {
  const std::vector circle{measured(0, 1, 1, 0.1), measured(1, 2, 1, 0.1), measured(2, 0, 1, 0.3)};
  const Estimate gap = FittedDifferences(3, circle).between(0, 1);
  EXPECT_TRUE(FittedDifferences(3, circle).contradicted());
  EXPECT_LT(*gap.low, 0);
  EXPECT_GT(*gap.high, 1);
}

TEST(Differences, WithoutBoundsPlacePointsAndBoundNothing) {
  const std::vector<MeasuredDifference> two{{3, 1, {4}, 1}, measured(0, 2, 1, 1)};
  const FittedDifferences fit(5, two);
  EXPECT_EQ(fit.between(3, 1).estimate, 4);
  EXPECT_FALSE(fit.between(3, 1).is_bounded());
  EXPECT_EQ((std::array{fit.group_of(1), fit.group_of(2), fit.group_of(3), fit.group_of(4)}),
            (std::array<std::size_t, 4>{1, 0, 1, 4}));
}

TEST(Differences, ThatAreExactOutweighRoughOnes) {
  const std::vector<MeasuredDifference> mixed{measured(0, 1, 0, 0), measured(1, 2, 2, 0), {0, 2, {50}, 1000}};
  const FittedDifferences fit(3, mixed);
  EXPECT_NEAR(fit.position(1), 0, 1e-20);
  EXPECT_DOUBLE_EQ(fit.position(2), 2);
}

RC_GTEST_PROP(Differences, HoldTheTruthWheneverAllMeasuredBoundsDo, ()) {
  assay::Draws draws(*rc::gen::arbitrary<std::uint64_t>());
  std::vector<double> truth(2 + draws.below(8));
  for (double& position : truth) position = draws.normal();
  std::vector<MeasuredDifference> all;
  for (std::size_t to = 1; to < truth.size(); ++to) {
    for (std::size_t count = 1 + draws.below(3); count > 0; --count) {
      const std::size_t from = draws.below(to);
      const double width = draws.uniform();
      all.push_back(measured(from, to, truth[to] - truth[from] + width * (2 * draws.uniform() - 1), width));
    }
  }
  const FittedDifferences fit(truth.size(), all);
  for (std::size_t from = 0; from < truth.size(); ++from) {
    for (std::size_t to = 0; to < truth.size(); ++to) {
      const Estimate gap = fit.between(from, to);
      RC_ASSERT(*gap.low <= std::min(truth[to] - truth[from] + 1e-9, gap.estimate));
      RC_ASSERT(*gap.high >= std::max(truth[to] - truth[from] - 1e-9, gap.estimate));
    }
  }
}

}  // namespace
}  // namespace assay::stats
