#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "evidence/studies/sweeps/family_curves.hpp"
#include "tests/sweeps/made_up_sweep.hpp"

namespace assay {
namespace {

Growth growth_of(const std::vector<double>& sizes, const CostOfSize& cost, double band = 0.01) {
  return MadeUpSweep{.sizes = sizes, .band = band}.add("a", cost).only().curves[0].growth.value();
}

double any_between(double low, double high) {
  return std::lerp(low, high, *rc::gen::resize(100, rc::gen::inRange(0, 1001)) / 1000.0);
}

TEST(Growth, APowerLawHasItsExponent) {
  EXPECT_TRUE(rc::check([] {
    const double exponent = any_between(-1, 3);
    const auto sizes = sizes_from(any_between(0.5, 1e4), any_between(1.3, 10), *rc::gen::inRange(3, 10));
    const Growth growth = growth_of(sizes, [&](double n) { return 7 * std::pow(n, exponent); });
    RC_ASSERT(std::abs(growth.exponent.estimate - exponent) < 1e-5);
    RC_ASSERT(growth.is_power_law && !growth.fixed_cost);
  }));
}

TEST(Growth, TheStartOfAProcessDoesNotFlattenIt) {
  for (const double exponent : {1, 2}) {
    for (const int count : {3, 4, 8}) {
      const auto sizes = sizes_from(1000, std::pow(100, 1 / exponent / (count - 1)), count);
      const Growth growth =
          growth_of(sizes, [&](double n) { return 1e6 + 1e5 * std::pow(n / 1000, exponent); });
      EXPECT_NEAR(growth.exponent.estimate, exponent, 0.002) << count;
      EXPECT_NEAR(growth.fixed_cost.value_or(0), 1e6, 1e4);
      EXPECT_LT(growth.plain_exponent, exponent * 0.6);
    }
  }
}

TEST(Growth, AWideBandWidensTheIntervalAndLeavesTheEstimate) {
  const Growth growth = growth_of(
      sizes_from(1, 4, 5), [](double n) { return 30 + n; }, 0.6);
  EXPECT_NEAR(growth.exponent.estimate, 1, 0.002);
  EXPECT_LT(growth.exponent.low.value(), 0.7);
}

TEST(Growth, ABandThatNeedNotRiseGivesNoInterval) {
  const Growth growth = growth_of(
      sizes_from(1, 2, 5), [](double n) { return 50 + n * n; }, 3);
  EXPECT_FALSE(growth.exponent.low || growth.exponent.high);
}

TEST(Growth, NLogNReadsAsItsLocalSlope) {
  const Growth growth = growth_of(sizes_from(1024, 4, 6), [](double n) { return n * std::log2(n); });
  EXPECT_NEAR(growth.exponent.estimate, 1 + 1 / std::log(32768), 0.005);
  EXPECT_EQ(growth.fixed_cost, std::nullopt);
}

TEST(Growth, ACacheIsNotTakenForAFixedCost) {
  const std::vector<std::vector<double>> costs_per_item{
      {1, 1, 1.15}, {1, 1, 1, 1.3}, {1, 1, 1, 1, 1.5, 2, 3}, {1, 1, 1, 1, 1, 4}};
  for (const auto& costs : costs_per_item) {
    const Growth growth = growth_of(sizes_from(1, 2, static_cast<int>(costs.size())),
                                    [&](double n) { return n * costs[std::lround(std::log2(n))]; });
    EXPECT_EQ(growth.fixed_cost, std::nullopt) << costs.size();
  }
}

TEST(Growth, ALevelHasNoneAndThreeCloseSizesShowNoFixedCost) {
  const auto cost = [](double n) { return 17 + std::pow(n, 4) / 19; };
  EXPECT_FALSE((MadeUpSweep{{1, 3, 5}, "zstdLevel"}.add("a", cost).only().curves[0].growth));
  EXPECT_EQ(growth_of({1, 3, 5}, cost).fixed_cost, std::nullopt);
  EXPECT_FALSE(growth_of({1, 3, 5}, cost).is_power_law);
}

TEST(Growth, ACliffIsNoPowerLaw) {
  const Growth growth = growth_of(sizes_from(1, 4, 6), [](double n) { return n < 1000 ? 10 : 40; });
  EXPECT_FALSE(growth.is_power_law);
  EXPECT_EQ(growth.fixed_cost, std::nullopt);
  EXPECT_EQ(growth.first_exponent, 0);
}

TEST(Growth, TheIntervalHoldsWheneverTheBandDoes) {
  EXPECT_TRUE(rc::check([] {
    const double exponent = any_between(0.5, 3);
    const auto sizes = sizes_from(100, any_between(2, 6), *rc::gen::inRange(4, 9));
    const double fixed = *rc::gen::arbitrary<bool>() ? 0 : std::pow(sizes[1], exponent) * any_between(0, 1);
    const double band = any_between(0.005, 0.08);
    const Growth growth = growth_of(
        sizes,
        [&](double n) { return (fixed + std::pow(n, exponent)) * std::pow(1 + band, any_between(-1, 1)); },
        band);
    RC_PRE(growth.exponent.above(0));
    RC_ASSERT(!growth.exponent.above(exponent + 0.002) && !growth.exponent.below(exponent - 0.002));
  }));
}

TEST(Growth, NeedsThreePositiveSizesAndBoundsForAnInterval) {
  const auto linear = [](double n) { return n + 1; };
  EXPECT_FALSE((MadeUpSweep{{-1, 0, 1, 2}}.add("a", linear).only().curves[0].growth));
  MadeUpSweep sweep{{100, 200, 400}};
  sweep.add("a", linear).alternatives[0].value = Estimate{101};
  EXPECT_FALSE(sweep.only().curves[0].growth->exponent.low);
}

TEST(Crossovers, LieWhereTheCurvesCross) {
  const Sweep sweep = MadeUpSweep{sizes_from(4, 4, 6)}
                          .add("insertion", [](double n) { return n * n; })
                          .add("merge", [](double n) { return 40 * n; })
                          .add("radix", [](double n) { return 800 * std::sqrt(n); })
                          .only();
  ASSERT_EQ(sweep.crossovers.size(), 2U);
  EXPECT_THAT(sweep.crossovers[0], testing::FieldsAre(0, 1, "16", "64", testing::DoubleNear(40, 1e-6)));
  EXPECT_THAT(sweep.crossovers[1], testing::FieldsAre(1, 2, "256", "1024", testing::DoubleNear(400, 1e-6)));
}

TEST(Crossovers, SpanTheSizesAtWhichTheCurvesAreTied) {
  const Sweep sweep = MadeUpSweep{.sizes = {1, 2, 3, 4, 5}, .band = 0.07}
                          .add("a", [](double n) { return 70 + 10 * n; })
                          .add("b", [](double) { return 101; })
                          .only();
  ASSERT_EQ(sweep.crossovers.size(), 1U);
  EXPECT_THAT(sweep.crossovers[0], testing::FieldsAre(0, 1, "1", "5", testing::DoubleNear(3.1, 0.05)));
  EXPECT_TRUE(sweep.steps[2].ranking[1].leads);
}

TEST(Crossovers, FollowTheMetricsDirection) {
  const Sweep sweep = MadeUpSweep{
      {1, 100}}.add("a", [](double n) {
                 return n;
               }).add("b", [](double) {
                   return 10;
                 }).only("counter:items_per_second");
  EXPECT_THAT(sweep.crossovers, testing::ElementsAre(testing::FieldsAre(1, 0, "1", "100", testing::_)));
}

TEST(Crossovers, AFailureIsNoChangeOfWinner) {
  MadeUpSweep sweep{{1, 2, 4}};
  sweep.add("a", [](double n) { return n; }).add("b", [](double n) { return 2 * n; });
  sweep.alternatives[2].value.reset();
  EXPECT_THAT(sweep.only().crossovers, testing::IsEmpty());
}

TEST(Crossovers, AreFoundByDifferencesWhereAValueIsNotPositive) {
  const Sweep sweep = MadeUpSweep{.sizes = {0, 10, 20}, .band = 0}
                          .add("a", [](double n) { return 2 * n - 4; })
                          .add("b", [](double n) { return n; })
                          .only();
  EXPECT_THAT(sweep.crossovers,
              testing::ElementsAre(testing::FieldsAre(0, 1, "0", "10", testing::DoubleNear(4, 1e-9))));
  EXPECT_EQ(sweep.steps[0].ranking[1].difference->estimate, 4);
  EXPECT_FALSE(sweep.steps[0].ranking[1].ratio || sweep.steps[0].ranking[1].leads);
  EXPECT_DOUBLE_EQ(sweep.steps[1].ranking[1].ratio->estimate, 1.6);
}

TEST(Crossovers, TakeInARivalWithoutTheParameter) {
  MadeUpSweep made_up{{1, 4, 16}};
  made_up.add("a", [](double n) { return n; }).add("b", [](double n) { return 2 * n; });
  made_up.alternatives.push_back({"table", {"table"}, within(8, 0.01)});
  const Sweep sweep = made_up.only();
  EXPECT_THAT(sweep.crossovers,
              testing::ElementsAre(testing::FieldsAre(0, 2, "4", "16", testing::DoubleNear(8, 1e-6))));
  EXPECT_FALSE(sweep.curves.at(2).growth);
}

TEST(Grid, RivalsMaySpellOneSizeDifferently) {
  std::vector<SweepMember> members{{"a {n}", {{"n", "1K"}}},
                                   {"a {n}", {{"n", "2K"}}},
                                   {"b {n}", {{"n", "1024"}}},
                                   {"b {n}", {{"n", "2048"}}}};
  EXPECT_THAT(contests_of(members),
              testing::ElementsAre(testing::ElementsAre(0, 2), testing::ElementsAre(1, 3)));
  members[1].parameters[0].value = "1024";
  EXPECT_THAT(lay_out_sweeps(members), testing::IsEmpty());
}

TEST(Crossovers, NoneIsNamedThatIsNotThere) {
  EXPECT_TRUE(rc::check([] {
    MadeUpSweep sweep{.sizes = sizes_from(1, 2, 6), .band = 0.05};
    std::map<std::pair<std::int64_t, std::string>, double> truth;
    for (const std::int64_t curve : {0, 1, 2}) {
      sweep.add(std::to_string(curve), [&](double n) {
        return (truth[{curve, fmt::format("{}", n)}] = n * any_between(1, 1.4)) * any_between(0.96, 1.04);
      });
    }
    for (const Crossover& each : sweep.only().crossovers) {
      RC_ASSERT(truth.at({each.from, each.after}) < truth.at({each.to, each.after}));
      RC_ASSERT(truth.at({each.from, each.by}) > truth.at({each.to, each.by}));
      RC_ASSERT(std::stod(each.after) <= each.size && each.size <= std::stod(each.by));
    }
  }));
}

TEST(Threads, HaveAmdahlsSpeedupAndEfficiency) {
  MadeUpSweep made_up{{0, 2, 4, 8}, "threads"};
  made_up.add("a", [](double threads) { return threads == 0 ? 3 : 1 + 8 / threads; });
  const SweepCurve curve = made_up.only().curves[0];
  EXPECT_FALSE(curve.points[0].speedup || curve.growth);
  EXPECT_DOUBLE_EQ(curve.points[3].speedup->estimate, 2.5);
  EXPECT_DOUBLE_EQ(curve.points[3].efficiency->estimate, 2.5 / 4);
  EXPECT_NEAR(*curve.points[3].speedup->high, 2.5 * 1.01 * 1.01, 1e-9);
  EXPECT_FALSE(made_up.only("cpu_time").of_threads);
}

TEST(Grid, RivalsGetASweepForEachSettingOfTheOtherAxis) {
  std::vector<SweepMember> members;
  for (const char* tool : {"a", "b"}) {
    for (const char* size : {"1", "2", "3"}) {
      for (const char* jobs : {"1", "2"})
        members.push_back({"{tool} {n} {jobs}", {{"tool", tool}, {"n", size}, {"jobs", jobs}}});
    }
  }
  const auto sweeps = lay_out_sweeps(members);
  ASSERT_EQ(sweeps.size(), 5U);
  EXPECT_EQ(sweeps[1].curves.at(1).name, "b {n} 2");
  EXPECT_EQ(sweeps[4].curves.at(0).name, "a 3 {jobs}");
  EXPECT_EQ(contests_of(members).size(), 6U);
}

FamilyCurve gated(const CostOfSize& baseline, const CostOfSize& candidate, double band = 0.01,
                  bool is_rate = false) {
  std::vector<SuiteCase> cases;
  for (const double n : sizes_from(64, 4, 6)) {
    const double worsening = candidate(n) / baseline(n);
    cases.push_back({.name = fmt::format("BM/{}", n),
                     .verdict = Verdict::pass,
                     .ratio = Ratio{within(is_rate ? 1 / worsening : worsening, band)},
                     .worsening = worsening,
                     .median_ns = candidate(n)});
  }
  return family_curves(cases).at(0);
}

TEST(Families, AChangeOfComplexityIsAChangeOfGrowth) {
  const auto linear = [](double n) { return 100 * n; };
  const auto quadratic = [](double n) { return n * n; };
  EXPECT_EQ(gated(linear, quadratic).change, GrowthChange::steeper);
  EXPECT_NEAR(gated(linear, quadratic).exponent_change.estimate, 1, 1e-6);
  EXPECT_EQ(gated(linear, quadratic, 0.01, true).change, GrowthChange::steeper);
  EXPECT_EQ(gated(quadratic, linear).change, GrowthChange::flatter);
  EXPECT_EQ(gated(linear, [](double) { return 5000; }).change, GrowthChange::flatter);
  EXPECT_EQ(gated(linear, [](double n) { return 10 * n * std::log2(n); }).change, GrowthChange::steeper);
}

TEST(Families, AGainIsSeenFromTheOneBoundThatPassedIt) {
  std::vector<SuiteCase> cases;
  for (const double n : {2, 8, 32})
    cases.push_back({.name = fmt::format("BM/{}", n),
                     .ratio = Ratio{{1 / n, {}, 1.2 / n}},
                     .worsening = 1 / n,
                     .median_ns = n});
  EXPECT_EQ(family_curves(cases).at(0).change, GrowthChange::flatter);
  cases[0].ratio->high.reset();
  EXPECT_EQ(family_curves(cases).at(0).change, GrowthChange::none_shown);
}

TEST(Families, AConstantOrAFactorIsNone) {
  const auto linear = [](double n) { return n; };
  const auto with_constant = [](double n) { return n + 3000; };
  EXPECT_EQ(gated(linear, with_constant).change, GrowthChange::fixed_cost);
  EXPECT_EQ(gated(with_constant, linear).change, GrowthChange::fixed_cost);
  EXPECT_EQ(gated(linear, [](double n) { return 3 * n; }).change, GrowthChange::none_shown);
  EXPECT_FALSE(gated(linear, [](double n) { return n < 300 ? n / 2 : n; }).has_other_growth());
  EXPECT_EQ(gated(
                linear, [](double n) { return std::pow(n, 1.05); }, 0.3)
                .change,
            GrowthChange::none_shown);
}

TEST(Families, NoiseWithinTheIntervalsChangesNoGrowth) {
  EXPECT_TRUE(rc::check([] {
    const double band = any_between(0.01, 0.5);
    const auto noisy = [&](double n) { return n * std::pow(1 + band, any_between(-1, 1)); };
    RC_ASSERT(gated([](double n) { return n; }, noisy, band).change == GrowthChange::none_shown);
  }));
}

}  // namespace
}  // namespace assay
