// Rankings of alternatives that are far slower, or far better, in a few of their runs.
#include <gmock/gmock.h>

#include <array>
#include <map>

#include "tests/ranking/simulated_ranking.hpp"

namespace assay {
namespace {

using testing::Contains;
using testing::HasSubstr;

// The second run of every `period` is multiplied by `factor`, for those runs that `is_affected` selects.
auto every(int period, double factor, auto is_affected) {
  return [=, runs = std::map<std::size_t, int>()](std::size_t own, std::size_t partner) mutable {
    return is_affected(own, partner) && runs[own]++ % period == 1 ? factor : 1;
  };
}

bool is_shown_ahead(const Ranking& ranking, std::int64_t one, std::int64_t other) {
  const std::vector<std::int64_t> order = order_of(ranking);
  const auto row_of = [&](std::int64_t each) { return std::ranges::find(order, each) - order.begin(); };
  return row_of(one) < row_of(other) &&
         std::ranges::count(ranking.ranking[row_of(one)].tied_with, row_of(other)) == 0;
}

// In total the first takes 2.85, but only its experiment with the second happens to see that.
TEST(Stalls, CountOnPathsThatMissedThem) {
  for (const std::vector<Matchup>& matchups :
       {std::vector<Matchup>{{0, 1}, {0, 2}, {1, 2}}, std::vector<Matchup>{{1, 0}, {0, 2}}}) {
    SimulatedRanking simulation({0.4, 1, 1.2}, 1);
    simulation.factor = every(8, 50, [](auto own, auto partner) { return own == 0 && partner == 1; });
    const Ranking ranking = simulation.run_only(matchups, 24);
    EXPECT_FALSE(is_shown_ahead(ranking, 0, 1));
    EXPECT_FALSE(is_shown_ahead(ranking, 0, 2));
    EXPECT_TRUE(is_shown_ahead(ranking, 1, 2) || matchups.size() == 2);
  }
}

TEST(Stalls, CountWhereThePartnersOwnCancelThemInTheTotals) {
  SimulatedRanking simulation({0.4, 0.4, 1}, 2);
  simulation.factor = [runs = std::array{0, 4}](std::size_t own, std::size_t partner) mutable {
    return own + partner == 1 && runs.at(own)++ % 8 == 1 ? 50 : 1;
  };
  const Ranking ranking = simulation.run_only({{0, 1}, {0, 2}}, 24);
  EXPECT_FALSE(tells_any_apart(ranking));
  EXPECT_THAT(ranking.limitations, Contains(testing::Field(&Limitation::code, "totals_differ")));
}

TEST(Stalls, CountInDifferences) {
  SimulatedRanking simulation({1, 2, -1}, 3);
  simulation.plan.parse_gates({"output:([-0-9]+)"});
  simulation.factor = every(8, -100, [](auto own, auto partner) { return own == 2 && partner == 1; });
  EXPECT_FALSE(is_shown_ahead(simulation.run_only({{1, 2}, {0, 2}}, 24), 2, 0));
}

TEST(Stalls, HaveACounterpartInRunsThatAreFarBetter) {
  SimulatedRanking simulation({0.4, 1, 1.2}, 4);
  simulation.plan.parse_gates({"output:([0-9]+)", true});
  simulation.factor = every(8, 50, [](auto own, auto partner) { return own == 0 && partner == 1; });
  const Ranking ranking = simulation.run_only({{0, 1}, {0, 2}, {1, 2}}, 24);
  EXPECT_FALSE(is_shown_ahead(ranking, 2, 0));
  EXPECT_TRUE(is_shown_ahead(ranking, 2, 1));
}

// The first takes 2.4 in total. The third is slower even than that, so both lose their own experiments.
TEST(Stalls, SpareOneThatWasKnockedOutWithoutSeeingThem) {
  SimulatedRanking simulation({0.4, 1, 8}, 5);
  simulation.top = 1;
  simulation.factor = every(30, 301, [](auto own, auto partner) { return own == 0 && partner == 2; });
  const Ranking ranking = simulation.run_only({{0, 1}, {0, 2}}, 30);
  EXPECT_TRUE(is_shown_ahead(ranking, 0, 2));
  EXPECT_FALSE(is_shown_ahead(ranking, 0, 1));
}

// The first takes twice as long as the second in total. Its 44 runs have no stall in 2% of rankings.
TEST(RankingErrors, ALeaderByFarIsSeldomOneThatStalls) {
  for (const double noise : {0.01, 0.0}) {
    int wrong = 0;
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
      SimulatedRanking simulation({0.4, 1, 2}, seed);
      simulation.plan.parse_gates({"output:([0-9]+)"});
      simulation.noise = noise;
      simulation.process_ns = 1e6;
      if (seed % 2 == 0) simulation.top = 1;
      simulation.factor = [&](std::size_t own, auto) {
        return own == 0 && simulation.draws.uniform() < 1.0 / 12 ? 50 : 1;
      };
      wrong += is_shown_ahead(simulation.run(200), 0, 1) ? 1 : 0;
    }
    EXPECT_LE(wrong, 3) << noise;
  }
}

// After 44 runs, one stall leaves the first at 0.85 in total, and another would put it behind.
TEST(Stalls, ThatNearlyCancelALeadProlongTheRanking) {
  SimulatedRanking simulation({0.4, 1, 2}, 6);
  simulation.top = 1;
  simulation.process_ns = 1e6;
  simulation.factor = [runs = 0](std::size_t own, auto) mutable { return own == 0 && ++runs == 10 ? 50 : 1; };
  const Ranking ranking = simulation.run(10'000);
  EXPECT_TRUE(is_shown_ahead(ranking, 0, 1));
  EXPECT_THAT(ranking.ranking[0].pairs, testing::AllOf(testing::Gt(88), testing::Lt(300)));
}

TEST(Stalls, ThatCanHaveBeenMissedAreStated) {
  const Ranking ranking = SimulatedRanking({2, 1, 3}, 7).run_only({{0, 1}, {1, 2}}, 16);
  // 0.866 to the power of 32 is 1%.
  EXPECT_THAT(ranking.limitations,
              Contains(testing::Field(
                  &Limitation::text, testing::AllOf(HasSubstr("1 ran 32 times"), HasSubstr("under 13.4%")))));
}

}  // namespace
}  // namespace assay
