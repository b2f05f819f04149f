#include <gmock/gmock.h>

#include <cmath>

#include "harness/workflow/variants/scoreboard.hpp"

namespace assay {
namespace {

using testing::ElementsAre;

Entrant entrant(const std::string& contender, const std::string& case_name, ParameterValues parameters = {}) {
  return entrant_of({.series = contender, .parameters = std::move(parameters)}, {.case_name = case_name});
}

std::vector<std::string> names_in(const Heat& heat) {
  std::vector<std::string> names;
  names.reserve(heat.entrants.size());
  for (const Entrant& each : heat.entrants)
    names.push_back(each.alternative.facts.name + (each.alternative.failure ? "!" : ""));
  return names;
}

TEST(Heats, TheCasesOfOneProgramMeetInOneWithEachFamilyTogether) {
  const auto heats = heats_of({entrant("", "a/1"), entrant("", "b/1"), entrant("", "a/8")}, false);
  ASSERT_EQ(heats.size(), 1);
  EXPECT_THAT(names_in(heats[0]), ElementsAre("a/1", "a/8", "b/1"));
  const AlternativeFacts& facts = heats[0].entrants[1].alternative.facts;
  EXPECT_EQ(facts.series, "a/{n}");
  EXPECT_EQ(facts.parameters, (ParameterValues{{"n", "8"}}));
}

TEST(Heats, VariantsMeetOnceForEachFamilyAndWhatOneLacksIsAFailure) {
  Entrant unbuilt = entrant_of({.series = "icx", .command = "bench"}, {});
  unbuilt.alternative.failure.emplace();
  unbuilt.family.clear();
  const std::vector entrants{entrant("gcc", "a/1"),   entrant("gcc", "a/8"),   entrant("gcc", "b"),
                             entrant("clang", "a/1"), entrant("clang", "a/8"), unbuilt};
  const auto heats = heats_of(entrants, false);
  ASSERT_EQ(heats.size(), 2);
  EXPECT_THAT(names_in(heats[0]),
              ElementsAre("gcc: a/1", "gcc: a/8", "clang: a/1", "clang: a/8", "icx: bench!"));
  EXPECT_THAT(names_in(heats[1]), ElementsAre("gcc: b", "clang: b!", "icx: bench!"));
  EXPECT_EQ(heats_of(entrants, true).at(0).entrants.size(), entrants.size());
}

TEST(Heats, ProgramsThatShareNoCaseMeetInOne) {
  EXPECT_EQ(heats_of({entrant("x", "a"), entrant("y", "b")}, false).size(), 1);
}

TEST(Heats, AFamilysArgumentIsNotTheUsersParameterOfThatName) {
  const AlternativeFacts facts = entrant("-O{level}", "a/8", {{"level", "2"}, {"n", "5"}}).alternative.facts;
  EXPECT_EQ(facts.name, "-O2: a/8 (n=5)");
  EXPECT_EQ(facts.series, "-O{level}: a/{case_n}");
}

RankingRow row(std::int64_t alternative, double worsening, std::vector<std::int64_t> tied_with = {}) {
  RankingRow made;
  made.alternative = alternative;
  made.worsening = worsening;
  made.tied_with = std::move(tied_with);
  return made;
}

TEST(Scoreboard, CompareContendersOnlyAtTheSameWork) {
  const auto heats = heats_of({entrant("x", "a/1"), entrant("x", "a/8"), entrant("x", "b"), entrant("x", "c"),
                               entrant("y", "a/1"), entrant("y", "a/8"), entrant("y", "b")},
                              false);
  // x takes a half of y's time in a/1, four times its time in a/8, and the same in b.
  const std::vector<Ranking> rankings{{.ranking = {row(0, 1), row(2, 2), row(3, 10), row(1, 40)}},
                                      {.ranking = {row(0, 1, {1}), row(1, 1, {0})}},
                                      {.ranking = {row(0, 1)}}};
  const Scoreboard scoreboard = scoreboard_of(heats, rankings);
  EXPECT_EQ(scoreboard.contests, 3);
  EXPECT_EQ(scoreboard.left_out, 1);
  ASSERT_EQ(scoreboard.rows.size(), 2);
  EXPECT_EQ(scoreboard.rows[1].contender, "x");
  EXPECT_NEAR(scoreboard.rows[1].worsening, std::cbrt(2), 1e-12);
  for (const Score& each : scoreboard.rows) EXPECT_EQ(std::pair(each.wins, each.ties), std::pair(1, 1));
}

}  // namespace
}  // namespace assay
