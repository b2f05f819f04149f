#include "evidence/stats/separation.hpp"

#include <gtest/gtest.h>

#include <random>

namespace assay::stats {
namespace {

TEST(Separation, TakesTheFewestValuesThatTheErrorRateAllows) {
  const Values before{1, 2, 3, 4, 5, 6, 70};
  const Values after{11, 12, 13, 14, 15, 16, 0};
  const auto six = shift_between_extremes(before, after, 1 / 923.5);  // C(12, 6) is 924
  EXPECT_EQ(six->estimate, 10);
  EXPECT_EQ(six->low, 5);
  EXPECT_EQ(six->high, 15);
  EXPECT_EQ(shift_between_extremes(before, after, 1 / 924.5)->low, -70);
  EXPECT_FALSE(shift_between_extremes(before, after, 1 / 3432.5));
}

TEST(Separation, HoldsItsErrorRateWhenPairsHaveMoodsAndNoiseIsSkewed) {
  constexpr int kRuns = 20'000;
  std::mt19937_64 random(4);
  for (const double moods : {0.0, 0.5}) {
    int wrong = 0;
    for (int run = 0; run < kRuns; ++run) {
      Values before;
      Values after;
      for (int pair = 0; pair < 3; ++pair) {
        const double mood = moods * std::normal_distribution()(random);
        before.push_back(mood + std::exponential_distribution()(random));
        after.push_back(mood + std::exponential_distribution()(random));
      }
      wrong += shift_between_extremes(before, after, 0.0501)->above(0) ? 1 : 0;
    }
    EXPECT_LT(wrong, kRuns * 0.055) << moods;
    EXPECT_GT(wrong, kRuns * 0.02) << moods;
  }
}

}  // namespace
}  // namespace assay::stats
