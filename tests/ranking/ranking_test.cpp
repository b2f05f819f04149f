#include <gmock/gmock.h>

#include "evidence/base/error.hpp"
#include "evidence/report/ranking_text.hpp"
#include "harness/workflow/rank/paired_workload.hpp"
#include "tests/ranking/simulated_ranking.hpp"

namespace assay {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<std::int64_t> places_of(const Ranking& ranking) {
  std::vector<std::int64_t> places;
  places.reserve(ranking.ranking.size());
  for (const RankingRow& row : ranking.ranking) places.push_back(row.place);
  return places;
}

bool has_limitation(const Ranking& ranking, std::string_view code) {
  return std::ranges::count(ranking.limitations, code, &Limitation::code) > 0;
}

TEST(Ranking, PutsAlternativesInOrderWithTheirRatiosAndTimes) {
  const std::vector<double> times{1.5, 1, 30, 1.1};
  SimulatedRanking simulation(times, 1);
  const Ranking ranking = simulation.run(10'000);
  EXPECT_EQ(ranking.verdict, Verdict::measured);
  EXPECT_THAT(order_of(ranking), ElementsAre(1, 3, 0, 2));
  EXPECT_THAT(places_of(ranking), ElementsAre(1, 2, 3, 4));
  EXPECT_TRUE(is_true_to(times, ranking));
  for (const RankingRow& row : ranking.ranking)
    EXPECT_NEAR(row.value.estimate / (times[row.alternative] * 50e6), 1, 0.02);
  EXPECT_LT(simulation.pairs(), 200);
  for (const Record& record : simulation.records()) EXPECT_EQ(record.verdict, Verdict::measured);
}

TEST(Ranking, ShowsTiesAndSpendsItsTimeOnThem) {
  SimulatedRanking simulation({2, 1, 4, 1}, 2);
  simulation.plan.time_s = 100;
  const Ranking ranking = simulation.run(1000);
  EXPECT_THAT(places_of(ranking), ElementsAre(1, 1, 3, 4));
  EXPECT_THAT(ranking.ranking[0].tied_with, ElementsAre(1));
  const RankingExperiment longest = std::ranges::max(ranking.experiments, {}, &RankingExperiment::pairs);
  EXPECT_THAT((std::array{*longest.baseline, longest.candidate}), testing::UnorderedElementsAre(1, 3));
  EXPECT_GT(longest.pairs, simulation.pairs() / 2);
  const std::string text = ranking_text(ranking, Detail::screen, {});
  EXPECT_THAT(text, HasSubstr("2 of 4 are tied for the fastest"));
  EXPECT_THAT(text, HasSubstr("tied with 2\n"));
}

TEST(Ranking, WithTooFewPairsIsInconclusiveAndClaimsNoOrder) {
  const Ranking ranking = SimulatedRanking({3, 2, 1}, 3).run(8);
  EXPECT_EQ(ranking.verdict, Verdict::inconclusive);
  EXPECT_THAT(order_of(ranking), ElementsAre(2, 1, 0));
  EXPECT_FALSE(tells_any_apart(ranking));
  EXPECT_TRUE(has_limitation(ranking, "order_is_rough"));
  EXPECT_THAT(ranking_text(ranking, Detail::screen, {}), testing::Not(HasSubstr("tied")));
}

TEST(Ranking, OfManyRoughPairsDoesNotAddUpTheirNoise) {
  SimulatedRanking simulation(std::vector<double>(100, 1), 11);
  simulation.noise = 0.5;
  // Each process is within about four deviations, where a walk of 100 steps strays by many more.
  EXPECT_LT(std::log(simulation.run(0).ranking.back().ratio.estimate), 8 * simulation.noise);
}

TEST(Ranking, ForTheTopLeavesTheRestAlone) {
  std::vector<double> times(12, 1.05);
  times[7] = 1;
  SimulatedRanking simulation(times, 4);
  simulation.top = 1;
  const Ranking ranking = simulation.run(10'000);
  EXPECT_EQ(ranking.ranking[0].alternative, 7);
  EXPECT_THAT(ranking.ranking[0].tied_with, testing::IsEmpty());
  EXPECT_LT(simulation.pairs(), 11 * 40);
}

TEST(Ranking, GoesOnToThePrecisionAskedForOrSaysThatItMissedIt) {
  for (const std::int64_t most_pairs : {60, 10'000}) {
    SimulatedRanking simulation({1, 1.3, 2}, 5);
    simulation.plan.precision = 0.005;
    const Ranking ranking = simulation.run(most_pairs);
    const Estimate& last = ranking.ranking[2].ratio;
    EXPECT_EQ(*last.high <= last.estimate * 1.005, most_pairs > 60);
    EXPECT_EQ(ranking.verdict, most_pairs > 60 ? Verdict::measured : Verdict::inconclusive);
    EXPECT_EQ(has_limitation(ranking, "rows_imprecise"), most_pairs == 60);
  }
}

TEST(Ranking, PutsTheHighestFirstWhereThatIsBetter) {
  SimulatedRanking simulation({10, 40, 20}, 6);
  simulation.plan.parse_gates({"output:([0-9]+)", true});
  const Ranking ranking = simulation.run(10'000);
  EXPECT_THAT(order_of(ranking), ElementsAre(1, 2, 0));
  EXPECT_NEAR(ranking.ranking[2].ratio.estimate, 0.25, 0.01);
  EXPECT_NEAR(ranking.ranking[2].worsening, 4, 0.1);
  EXPECT_NEAR(ranking.ranking[2].value.estimate, 10, 0.3);
}

TEST(Ranking, OfCountsIsExactAndTakesDifferencesWhereOneIsZero) {
  for (const double least : {3.0, 0.0}) {
    SimulatedRanking simulation({21, 7, least, 7}, 7);
    simulation.plan.parse_gates({"output:([0-9]+)"});
    simulation.noise = 0;
    const Ranking ranking = simulation.run(10'000);
    EXPECT_EQ(ranking.scale, least > 0 ? Scale::ratio : Scale::difference);
    EXPECT_THAT(order_of(ranking), ElementsAre(2, 1, 3, 0));
    EXPECT_THAT(places_of(ranking), ElementsAre(1, 2, 2, 4));
    EXPECT_NEAR(ranking.ranking[3].ratio.estimate, least > 0 ? 7 : 21, 1e-9);
    EXPECT_NEAR(ranking.ranking[3].value.estimate, 21, 1e-9);
    EXPECT_EQ(ranking_interval(ranking, ranking.ranking[3]), "exact");
  }
}

TEST(Ranking, OfEqualCountsHasNoDifferenceEvenBeforeTheyAreExact) {
  for (const double count : {0.0, -7.0, 1e9}) {
    SimulatedRanking simulation({count, count, 0}, 7);
    simulation.plan.parse_gates({"output:([0-9]+)"});
    simulation.noise = 0;
    EXPECT_EQ(simulation.run_only({{0, 1}, {1, 2}}, 2).experiments[0].ratio->estimate, 0) << count;
  }
}

TEST(Ranking, NarrowsEvenAFarRatioByDefault) {
  SimulatedRanking simulation({1, 4}, 12);
  simulation.noise = 0.05;
  const Estimate far = simulation.run(10'000).ranking[1].ratio;
  EXPECT_LT(*far.high / *far.low, 1.08 * 1.08);
}

// Alternative 1 is 5% quicker in nine runs of ten, and 15% slower in all.
TEST(Ranking, DoesNotPutFirstWhatIsOnlyTypicallyQuicker) {
  int wrong = 0;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    SimulatedRanking simulation({1, 0.95}, seed);
    simulation.factor = [&](std::size_t own, auto) {
      return own == 1 && simulation.draws.uniform() < 0.1 ? 3.1 : 1;
    };
    const Ranking ranking = simulation.run(150);
    wrong += ranking.ranking[0].alternative == 1 && tells_any_apart(ranking) ? 1 : 0;
  }
  EXPECT_LE(wrong, 1);
}

TEST(Ranking, OfThreeThatEachBeatTheNextIsATie) {
  SimulatedRanking simulation({1, 1, 1}, 8);
  simulation.factor = [](std::size_t own, std::size_t partner) { return (partner + 1) % 3 == own ? 1.2 : 1; };
  const Ranking ranking = simulation.run_only({{0, 1}, {1, 2}, {2, 0}}, 30);
  EXPECT_FALSE(tells_any_apart(ranking));
  EXPECT_TRUE(has_limitation(ranking, "experiments_disagree"));
}

TEST(Ranking, OfASweepTellsRivalsApartAndNotSizes) {
  // b at each size takes as long as a at the next.
  SimulatedRanking simulation({1, 2, 4, 2, 4, 8}, 9);
  for (std::size_t each = 0; each < 6; ++each) {
    const std::string series = each < 3 ? "a {n}" : "b {n}";
    simulation.alternatives[each].series = series;
    simulation.alternatives[each].parameters = ParameterValues{{"n", std::to_string(10 << each % 3)}};
  }
  const Ranking ranking = simulation.run(10'000);
  EXPECT_EQ(ranking.verdict, Verdict::measured);
  for (const RankingExperiment& each : ranking.experiments) EXPECT_LT(each.pairs, 50);
  for (const SweepStep& step : ranking.sweeps.value().at(0).steps) EXPECT_FALSE(step.ranking.at(1).leads);
}

TEST(Ranking, FollowsOnlyFromAllItsRecordsAndItsOwnAlternatives) {
  SimulatedRanking simulation({1, 2, 3}, 10);
  const Ranking ranking = simulation.run(10'000);
  std::vector<Record> records(simulation.records().begin(), simulation.records().end());
  const auto derive = [&](const std::vector<AlternativeFacts>& alternatives) {
    std::vector<RankedRecord> ranked;
    for (std::size_t i = records.size(); i-- > 0;)
      ranked.push_back({&records[i], records[i].workload.name, &simulation.experiments()[i]});
    return json::write(to_json(make_ranking(alternatives, ranked)));
  };
  EXPECT_EQ(derive(ranking.alternatives), json::write(to_json(ranking)));
  EXPECT_THAT([&] { derive({{"1"}, {"0"}, {"2"}}); }, ThrowsMessage<Error>(HasSubstr("not those")));
  records[0].identity.suite_size = 1;
  EXPECT_THAT([&] { derive(ranking.alternatives); }, ThrowsMessage<Error>(HasSubstr("too small")));
  records.pop_back();
  EXPECT_THAT([&] { derive(ranking.alternatives); }, ThrowsMessage<Error>(HasSubstr("comes as number")));
}

TEST(Ranking, SharesOutNoMoreThanItsErrorRateHoweverManyMeet) {
  for (std::size_t count = 2; count <= kMostAlternatives; ++count) {
    for (const std::int64_t top : {1, 2}) {
      double shares = 0;
      for (std::size_t earlier = 0; earlier < count * (count - 1) / 2; ++earlier)
        shares += 1.0 / suite_size_of_experiment(count, top, earlier);
      EXPECT_LE(shares, (top == 1 && count > 2 ? 0.5 : 1) + 1e-12) << count;
    }
  }
}

TEST(PairedWorkload, GivesEachArmWhatItsAlternativeHas) {
  const auto alternative = [](const std::string& own, std::vector<HashedFile> inputs) {
    return WorkloadFacts{.name = own,
                         .main = {{own}, "/" + own, std::move(inputs)},
                         .environment = {{"OWN", own}, {"SAME", "1"}},
                         .setup = Command{"prepare", own},
                         .standard_input = own + ".txt"};
  };
  const WorkloadFacts a = alternative("a", {{"x"}, {"y"}, {"a.txt"}});
  const WorkloadFacts b = alternative("b", {{"x"}, {"b.txt"}});
  const WorkloadFacts both = paired_workload(a, b);
  for (const auto& [arm, own] : {std::pair(Arm::reference, a), std::pair(Arm::subject, b)}) {
    EXPECT_EQ(both.invocation(arm).command, own.main.command);
    EXPECT_EQ(both.invocation(arm).working_directory, own.main.working_directory);
    EXPECT_EQ(both.environment_of(arm), own.environment);
    EXPECT_EQ(both.setup_of(arm), own.setup);
    EXPECT_EQ(both.standard_input_of(arm), own.standard_input);
  }
  EXPECT_THAT([&] { paired_workload(a, alternative("c", {})); },
              ThrowsMessage<Error>(HasSubstr("standard input")));
}

// bench/rank/ranking_rates.cpp does the same with far more runs.
TEST(RankingErrors, IdenticalAlternativesAreSeldomToldApart) {
  int alarms = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SimulatedRanking simulation(std::vector<double>(8, 1), seed);
    simulation.factor = [&](auto, auto) { return simulation.draws.uniform() < 0.05 ? 1.3 : 1; };
    alarms += tells_any_apart(simulation.run(300)) ? 1 : 0;
  }
  EXPECT_LE(alarms, 1);
}

TEST(RankingErrors, AlternativesTwoPercentApartComeOutInOrder) {
  const std::vector<double> times{1.08, 1.02, 1.14, 1, 1.1, 1.06, 1.12, 1.04};
  int right = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const Ranking ranking = SimulatedRanking(times, seed).run(280);
    EXPECT_TRUE(is_true_to(times, ranking)) << seed;
    right += order_of(ranking) == std::vector<std::int64_t>{3, 1, 7, 5, 0, 4, 6, 2} ? 1 : 0;
  }
  EXPECT_GE(right, 29);
}

}  // namespace
}  // namespace assay
