#include "evidence/stats/neighbours.hpp"

#include <gtest/gtest.h>

#include "evidence/stats/random.hpp"

namespace assay::stats {
namespace {

// Like turns on a machine with a timer tick: a little jitter, and two in five take `tick` longer.
Values ticked_series(std::uint64_t seed, double level, double tick) {
  Values series;
  for (std::uint64_t i = 0; i < 40; ++i) {
    const std::uint64_t draw = splitmix64(seed, i);
    series.push_back(level + (draw >> 11) * 0x1p-53 + (draw % 5 < 2 ? tick : 0));
  }
  return series;
}

TEST(Neighbours, SwappingTheSeriesNegatesTheShift) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const Values one = ticked_series(2 * seed, 0, 5);
    const Values other = ticked_series(2 * seed + 1, 1, 9);
    EXPECT_NEAR(shift_between_neighbours(one, other), -shift_between_neighbours(other, one), 1e-12);
  }
}

TEST(Neighbours, AreUnbiasedAndCloserThanTheMeanDifferenceUnderTicks) {
  Values errors;
  Values errors_of_means;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    const Values reference = ticked_series(2 * seed, 0, 8);
    const Values subject = ticked_series(2 * seed + 1, 1, 8);
    errors.push_back(shift_between_neighbours(reference, subject) - 1);
    errors_of_means.push_back(mean(subject) - mean(reference) - 1);
  }
  EXPECT_NEAR(median(errors), 0, 4 * standard_error_of_median(errors));
  EXPECT_LT(robust_deviation(errors), robust_deviation(errors_of_means) / 2);
}

TEST(Neighbours, ValuesThatDifferByPlaceAreComparedPlaceByPlace) {
  EXPECT_EQ(shift_between_neighbours({0, 100, 10, 500, 70}, {2, 101, 13, 502, 74}), 2);
  EXPECT_EQ(shift_between_neighbours({3}, {5}), 2);
}

}  // namespace
}  // namespace assay::stats
