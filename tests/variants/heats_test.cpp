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

TEST(Heats, VariantsMeetOnceForEachCaseAndWhatOneLacksIsAFailure) {
  Entrant unbuilt = entrant_of({.series = "icx", .command = "bench"}, {});
  unbuilt.alternative.failure.emplace();
  unbuilt.case_name.clear();
  const std::vector entrants{entrant("gcc", "a"), entrant("gcc", "b"), entrant("clang", "a"), unbuilt};
  const auto heats = heats_of(entrants, false);
  ASSERT_EQ(heats.size(), 2);
  EXPECT_THAT(names_in(heats[0]), ElementsAre("gcc: a", "clang: a", "icx: bench!"));
  EXPECT_THAT(names_in(heats[1]), ElementsAre("gcc: b", "icx: bench!", "clang: b!"));
  EXPECT_EQ(heats_of(entrants, true).at(0).entrants.size(), entrants.size());
}

std::vector<std::string> titles_for(const std::vector<std::string>& cases) {
  std::vector<Entrant> entrants;
  for (const std::string& name : cases)
    entrants.insert(entrants.end(), {entrant("x", name), entrant("y", name)});
  std::vector<std::string> titles;
  for (const Heat& heat : heats_of(entrants, false)) titles.push_back(heat.title);
  return titles;
}

TEST(Heats, AFamilyStaysTogetherAlongSizesAndThreadsButNotAlongModes) {
  EXPECT_THAT(titles_for({"a/8/1", "a/8/2", "a/64/1", "a/512/1"}), ElementsAre("a/{n}/1", "a/{n}/2"));
  EXPECT_THAT(titles_for({"a/threads:1", "a/threads:2"}), ElementsAre("a/threads:{threads}"));
  EXPECT_THAT(titles_for({"file/0", "file/1", "file/20"}), ElementsAre("file/0", "file/1", "file/20"));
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
  made.has_interval = true;
  return made;
}

TEST(Scoreboard, CompareContendersOnlyAtTheSameWork) {
  const auto heats = heats_of({entrant("x", "a/1"), entrant("x", "a/8"), entrant("x", "b"), entrant("x", "c"),
                               entrant("y", "a/1"), entrant("y", "a/8"), entrant("y", "b")},
                              true);
  // x takes a half of y's time in a/1, four times its time in a/8, and the same in b.
  const std::vector<Ranking> rankings{
      {.ranking = {row(0, 1), row(4, 2), row(2, 5, {3}), row(6, 5, {2}), row(3, 7), row(5, 10), row(1, 40)}}};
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
