#include "evidence/stats/descriptive.hpp"

#include <gtest/gtest.h>

#include "evidence/stats/random.hpp"

namespace assay::stats {
namespace {

TEST(Descriptive, QuantilesInterpolateBetweenOrderStatistics) {
  Values values{40, 10, 30, 20, 50};
  EXPECT_EQ(quantile_in_place(values, 0), 10);
  EXPECT_EQ(quantile_in_place(values, 0.5), 30);
  EXPECT_DOUBLE_EQ(quantile_in_place(values, 0.9), 46);
  EXPECT_EQ(quantile_in_place(values, 1), 50);
  EXPECT_EQ(median({7}), 7);
}

TEST(Descriptive, RobustFiguresIgnoreAnOutlier) {
  EXPECT_EQ(trimmed_mean({1, 2, 3, 4, 1e9}, 0.2), 3);
  EXPECT_NEAR(robust_deviation({1, 2, 3, 4, 1e9}), 1.4826, 1e-4);
}

// The first outputs of the reference implementation for the seed 1234567.
TEST(Random, IsSplitMix64) {
  EXPECT_EQ(splitmix64(1234567, 0), 6457827717110365317U);
  EXPECT_EQ(splitmix64(1234567, 1), 3203168211198807973U);
  EXPECT_EQ(splitmix64(1234567, 2), 9817491932198370423U);
}

TEST(Random, FlipsAreBalancedInEachBlockAndFairAcrossBlocks) {
  int heads_first = 0;
  for (int block = 0; block < 10'000; ++block) {
    EXPECT_NE(balanced_flip(7, 1, 2 * block), balanced_flip(7, 1, 2 * block + 1));
    heads_first += balanced_flip(7, 1, 2 * block) ? 1 : 0;
  }
  EXPECT_NEAR(heads_first, 5000, 200);  // four standard deviations
}

}  // namespace
}  // namespace assay::stats
