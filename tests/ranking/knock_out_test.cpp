// Rankings that ask only for the winner.
#include <gmock/gmock.h>

#include "evidence/report/ranking_text.hpp"
#include "tests/ranking/simulated_ranking.hpp"

namespace assay {
namespace {

SimulatedRanking knock_out_of(std::vector<double> times, std::uint64_t seed) {
  SimulatedRanking simulation(std::move(times), seed);
  simulation.top = 1;
  return simulation;
}

std::vector<double> one_ahead_of(std::size_t others, double lead) {
  std::vector<double> times(others + 1, lead);
  times[others / 2] = 1;
  return times;
}

TEST(KnockOut, ShowsTheWinnerOnFewerPairsThanAnIntervalTakes) {
  SimulatedRanking simulation = knock_out_of(one_ahead_of(39, 1.2), 1);
  const Ranking ranking = simulation.run(10'000);
  EXPECT_EQ(ranking.verdict, Verdict::measured);
  EXPECT_EQ(ranking.ranking[0].alternative, 19);
  EXPECT_THAT(ranking.ranking[0].tied_with, testing::IsEmpty());
  EXPECT_EQ(std::ranges::count(ranking.ranking, 2, &RankingRow::place), 39);
  EXPECT_EQ(ranking_interval(ranking, ranking.ranking.back()), "above 1.000");
  // Each pair at most doubles a stake, which for an interval has to grow by 100 * 2 * 150.
  EXPECT_LT(simulation.pairs(), 39 * std::log2(100 * 2 * 150));
}

TEST(KnockOut, FollowsTheMetricsDirection) {
  SimulatedRanking simulation = knock_out_of(one_ahead_of(7, 0.5), 2);
  simulation.plan.parse_gates({"output:([0-9]+)", true});
  const Ranking ranking = simulation.run(10'000);
  EXPECT_EQ(ranking.ranking[0].alternative, 3);
  EXPECT_EQ(ranking_interval(ranking, ranking.ranking.back()), "below 1.000");
}

TEST(KnockOut, ThatEndsInATieGivesTheLosersIntervals) {
  const std::vector<double> times{1.3, 1, 1.2, 1, 1.4, 1.2};
  const Ranking ranking = knock_out_of(times, 3).run(10'000);
  EXPECT_EQ(ranking.verdict, Verdict::measured);
  EXPECT_EQ(std::ranges::count(ranking.ranking, 1, &RankingRow::place), 2);
  EXPECT_TRUE(is_true_to(times, ranking));
  for (const RankingRow& row : ranking.ranking) EXPECT_TRUE(row.ratio.is_bounded());
}

TEST(KnockOut, ClaimsNothingWhileTwoAreLeft) {
  SimulatedRanking simulation = knock_out_of({1, 2, 2, 1}, 4);
  const Ranking ranking = simulation.run_only({{0, 1}, {0, 2}, {0, 3}}, 10);
  EXPECT_EQ(ranking.verdict, Verdict::inconclusive);
  EXPECT_FALSE(tells_any_apart(ranking));
  EXPECT_TRUE(tells_any_apart(knock_out_of({1, 2, 2, 2}, 4).run_only({{0, 1}, {0, 2}, {0, 3}}, 10)));
}

// The last is 20% slower in 29 runs of 30, while the first takes twentyfold in the other.
TEST(KnockOut, SparesOneThatIsOnlyTypicallySlower) {
  SimulatedRanking simulation = knock_out_of({1, 2, 1.2}, 5);
  simulation.factor = [runs = 0](std::size_t own, std::size_t partner) mutable {
    return own == 0 && partner == 2 && ++runs == 2 ? 20 : 1;
  };
  EXPECT_THAT(simulation.run_only({{0, 1}, {0, 2}}, 30).ranking[0].tied_with, testing::SizeIs(1));
}

TEST(RankingErrors, AKnockOutSeldomNamesAWinnerAmongEquals) {
  int winners = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const std::vector<double> times =
        seed % 2 == 0 ? std::vector{1.0, 1.2, 1.0, 1.2} : std::vector<double>(8, 1);
    winners += is_true_to(times, knock_out_of(times, seed).run(200)) ? 0 : 1;
  }
  EXPECT_LE(winners, 1);
}

}  // namespace
}  // namespace assay
