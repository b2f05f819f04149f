#include <gtest/gtest.h>

#include <cmath>

#include "harness/workflow/replay/ranking_reproduction.hpp"

namespace assay {
namespace {

// Each row is shown to lead the later ones, but for the two that are `tied`.
Ranking ranking_with(const std::vector<std::pair<std::string, double>>& ratios,
                     std::optional<std::pair<int, int>> tied = {}) {
  Ranking ranking;
  for (const auto& [name, ratio] : ratios) {
    RankingRow& row = ranking.ranking.emplace_back();
    row.name = name;
    row.ratio.estimate = ratio;
    row.has_interval = true;
  }
  if (!tied) return ranking;
  ranking.ranking.at(tied->first).tied_with = {tied->second};
  ranking.ranking.at(tied->second).tied_with = {tied->first};
  return ranking;
}

RankingReproduction judged(const Ranking& original, const Ranking& replayed,
                           Reproduction experiment = Reproduction::reproduced) {
  return judge_reproduction(original, replayed, {Reproduction::reproduced, experiment}, 0.05);
}

Ranking three_in_order() { return ranking_with({{"a", 1}, {"b", 1.02}, {"c", 2}}); }

TEST(RankingReproduction, NeedsEveryLeadShownAgain) {
  const auto same = judged(three_in_order(), three_in_order());
  EXPECT_EQ(same.outcome(), Reproduction::reproduced);
  EXPECT_EQ(same.leads, 3);

  const auto tied =
      judged(three_in_order(), ranking_with({{"a", 1}, {"b", 1.01}, {"c", 2}}, std::pair(0, 1)));
  EXPECT_EQ(tied.order, Reproduction::inconclusive);
  EXPECT_EQ(tied.ratios, Reproduction::reproduced);
}

TEST(RankingReproduction, AReversalRefutesHoweverSmall) {
  const auto result = judged(three_in_order(), ranking_with({{"b", 1}, {"a", 1.01}, {"c", 2.02}}));
  EXPECT_EQ(result.outcome(), Reproduction::not_reproduced);
  ASSERT_EQ(result.reversed.size(), 1);
  EXPECT_EQ(result.reversed[0].better, "a");
  EXPECT_DOUBLE_EQ(result.rows[2].replayed.value(), 2);
}

TEST(RankingReproduction, ThoseThatWereTiedMayChangePlaces) {
  EXPECT_EQ(
      judged(ranking_with({{"a", 1}, {"b", 1.01}}, std::pair(0, 1)), ranking_with({{"b", 1}, {"a", 1.01}}))
          .outcome(),
      Reproduction::reproduced);
}

TEST(RankingReproduction, RatiosNeedEveryExperimentAndEveryRow) {
  EXPECT_EQ(judged(three_in_order(), three_in_order(), Reproduction::not_reproduced).outcome(),
            Reproduction::not_reproduced);
  EXPECT_EQ(judged(three_in_order(), ranking_with({{"a", 1}, {"b", 1.06}, {"c", 2.16}})).ratios,
            Reproduction::inconclusive);
  EXPECT_EQ(judged(three_in_order(), ranking_with({{"a", 1}, {"b", 1.02}})).outcome(),
            Reproduction::inconclusive);
  EXPECT_EQ(judge_reproduction(three_in_order(), three_in_order(), {}, 0.05).ratios,
            Reproduction::inconclusive);
}

TEST(RankingReproduction, OnlyANarrowLeadGetsMorePairs) {
  EXPECT_EQ(pairs_to_show_again({2, 1.9, 2.1}, 10), 10);
  EXPECT_EQ(pairs_to_show_again({1, 0.9, 1.1}, 10), 10);
  EXPECT_EQ(pairs_to_show_again({1.02, 1.0001, 1.04}, 10), 40);
  EXPECT_EQ(pairs_to_show_again({std::exp(-0.04), 0.9, std::exp(-0.01)}, 100), 225);
}

}  // namespace
}  // namespace assay
