#include "evidence/stats/betting.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cmath>
#include <functional>
#include <numbers>

#include "evidence/stats/random.hpp"

namespace assay::stats {
namespace {

class Draws {
 public:
  explicit Draws(std::uint64_t seed) : seed_(seed) {}
  double uniform() { return ((splitmix64(seed_, index_++) >> 11) + 0.5) * 0x1p-53; }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

 private:
  std::uint64_t seed_;
  std::uint64_t index_ = 0;
};

struct Noise {
  const char* name;
  std::function<double(Draws&, int pair)> draw;
  std::function<double(double clip)> centre = [](double) { return 0.0; };
};

// For an exponential of mean s, E min(max(X - m, -c), c) is zero where m = s (1 - exp(-(m + c) / s)) if m <
// c, and where m = s log(2 s sinh(c / s) / c) otherwise.
double centre_of_exponential(double scale, double clip) {
  const double both_sides_clipped = scale * std::log(2 * scale * std::sinh(clip / scale) / clip);
  if (both_sides_clipped >= clip && both_sides_clipped < scale) return both_sides_clipped;
  double centre = scale;
  for (int step = 0; step < 200; ++step) centre = scale * (1 - std::exp(-(centre + clip) / scale));
  return centre;
}

const std::vector<Noise>& noises() {
  static const std::vector<Noise> all{
      {"normal", [](Draws& draws, int) { return 0.01 * draws.normal(); }},
      {"heavy-tailed",
       [](Draws& draws, int) { return 0.01 * std::tan(std::numbers::pi * (draws.uniform() - 0.5)); }},
      {"skewed", [](Draws& draws, int) { return -0.01 * std::log(draws.uniform()); },
       [](double clip) { return centre_of_exponential(0.01, clip); }},
      // The machine gets noisier, and slows ever faster, which costs whichever arm the schedule puts second.
      {"drifting",
       [](Draws& draws, int pair) {
         const double second_arm_pays = balanced_flip(1, 0, pair) ? 0.0005 : -0.0005;
         return (0.002 + 0.0005 * pair) * draws.normal() + second_arm_pays * pair;
       }},
  };
  return all;
}

// Looks again and again, as the runner does, and counts the experiments in which a bound was ever wrong.
TEST(ClippedCentre, EachBoundErrsAtMostAtItsRateUnderEarlyStopping) {
  constexpr int kExperiments = 1000;
  for (const Noise& noise : noises()) {
    int low_errs = 0;
    int high_errs = 0;
    for (int experiment = 0; experiment < kExperiments; ++experiment) {
      Draws draws(experiment);
      Values values;
      bool low_erred = false;
      bool high_erred = false;
      for (int pair = 0; pair < 48; ++pair) {
        values.push_back(noise.draw(draws, pair));
        if (pair < 8 || pair % (1 + pair / 8) != 0) continue;
        const auto [interval, clip] = clipped_centre(values, 0.015, {0.01, 0.01});
        low_erred |= interval.above(noise.centre(clip));
        high_erred |= interval.below(noise.centre(clip));
      }
      low_errs += low_erred ? 1 : 0;
      high_errs += high_erred ? 1 : 0;
    }
    EXPECT_LE(low_errs, kExperiments / 100) << noise.name;
    EXPECT_LE(high_errs, kExperiments / 100) << noise.name;
  }
}

TEST(ClippedCentre, FindsOnePercentUnderOnePercentOfNoiseWithinFortyPairs) {
  int found = 0;
  for (int experiment = 0; experiment < 200; ++experiment) {
    Draws draws(experiment);
    Values values(40);
    for (double& value : values) value = 0.01 + 0.01 * draws.normal();
    found += clipped_centre(values, 0.015, {0.01, 0.01}).centre.above(0) ? 1 : 0;
  }
  EXPECT_GE(found, 180);
}

TEST(ClippedCentre, NineHundredUnchangedCasesRaiseNoAlarm) {
  int alarms = 0;
  for (int each_case = 0; each_case < 900; ++each_case) {
    Draws draws(each_case);
    Values values;
    while (values.size() < 80) {
      for (int pair = 0; pair < 20; ++pair) values.push_back(0.01 * draws.normal());
      alarms += clipped_centre(values, 0.015, {0.01 / 900, 0.01}).centre.above(0) ? 1 : 0;
    }
  }
  EXPECT_EQ(alarms, 0);
}

// No method can do better than a run of heads: n agreeing pairs happen by chance once in 2^n.
TEST(ClippedCentre, NeedsAtLeastAsManyPairsAsASignTest) {
  for (const double error : {0.01, 0.001, 0.01 / 900}) {
    const int fewest = fewest_values_for_bound(error);
    EXPECT_GE(fewest, std::ceil(-std::log2(error)));
    EXPECT_FALSE(clipped_centre(Values(fewest - 1, 1.0), 0.06, {error, error}).centre.low);
    EXPECT_TRUE(clipped_centre(Values(fewest, 1.0), 0.06, {error, error}).centre.above(0.9));
  }
}

TEST(ClippedCentre, MovesWithItsValuesAndMirrorsThem) {
  EXPECT_TRUE(rc::check([] {
    const auto size = *rc::gen::inRange<std::size_t>(10, 60);
    const auto thousandths = *rc::gen::container<std::vector<int>>(size, rc::gen::inRange(-80, 80));
    Values values;
    Values turned;
    for (const int each : thousandths) {
      values.push_back(each / 1000.0);
      turned.push_back(3 - each / 1000.0);
    }
    const Estimate plain = clipped_centre_at(values, 0.03, {});
    const Estimate mirrored = clipped_centre_at(turned, 0.03, {});
    RC_ASSERT(*plain.low <= plain.estimate && plain.estimate <= *plain.high);
    RC_ASSERT(std::abs(3 - plain.estimate - mirrored.estimate) < 1e-9);
    RC_ASSERT(std::abs(3 - *plain.low - *mirrored.high) < 1e-9);
  }));
}

TEST(ClippedCentre, SurvivesAProductBeyondTheRangeOfADouble) {
  Draws draws(1);
  Values values(20'000);
  for (double& value : values) value = 0.5 + 0.01 * draws.normal();
  const Estimate centre = clipped_centre(values, 0.015, {}).centre;
  EXPECT_TRUE(centre.above(0.499) && centre.below(0.501));
}

TEST(QuantileInterval, EachBoundErrsAtMostAtItsRateUnderEarlyStopping) {
  for (const double fraction : {0.5, 0.9}) {
    int low_errs = 0;
    int high_errs = 0;
    for (int experiment = 0; experiment < 1000; ++experiment) {
      Draws draws(experiment);
      Values values;  // uniform, so each quantile is its fraction
      bool low_erred = false;
      bool high_erred = false;
      while (values.size() < 120) {
        for (int i = 0; i < 10; ++i) values.push_back(draws.uniform());
        const Estimate interval = quantile_interval(values, fraction, {});
        low_erred |= interval.above(fraction);
        high_erred |= interval.below(fraction);
      }
      low_errs += low_erred ? 1 : 0;
      high_errs += high_erred ? 1 : 0;
    }
    EXPECT_LE(low_errs, 10) << fraction;
    EXPECT_LE(high_errs, 10) << fraction;
  }
}

// 0.99^458 is above 1%, so that many fast runs do not yet bound the 99th percentile.
TEST(QuantileInterval, DoesNotBoundATailThatItHasNotSeen) {
  EXPECT_FALSE(quantile_interval(Values(458, 1.0), 0.99, {}).high);
  EXPECT_EQ(quantile_interval(Values(600, 1.0), 0.99, {}).high, 1.0);
}

}  // namespace
}  // namespace assay::stats
