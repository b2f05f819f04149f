#include "evidence/studies/ranking/borrowed_checks.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "harness/workflow/rank/rounds.hpp"
#include "tests/record/simulation.hpp"

namespace assay {
namespace {

Estimate give_or_take(double ratio, double doubt) {
  return {ratio, ratio * std::exp(-doubt), ratio * std::exp(doubt)};
}

Bout unchecked_bout(Matchup two, double ratio) {
  Bout bout;
  bout.baseline = two.baseline;
  bout.candidate = two.candidate;
  bout.ratio = Ratio{give_or_take(ratio, 0.005)};
  bout.pairs = 20;
  bout.lacks_only_loop_check = bout.may_borrow_check = true;
  return bout;
}

Bout checked_bout(Matchup two, double ratio, double doubt) {
  Bout bout = unchecked_bout(two, ratio);
  bout.lacks_only_loop_check = bout.may_borrow_check = false;
  bout.is_borne_out = bout.shows_a_lead = true;
  bout.unbroken_ratio = give_or_take(ratio, doubt);
  return bout;
}

// Unbroken, 2 takes `truth` times as long as 0, by way of 1. That is known to 5%.
std::vector<Bout> triangle(double truth, double restarted) {
  return {checked_bout({0, 1}, 6, 0.03), checked_bout({2, 1}, 6 / truth, 0.04),
          unchecked_bout({0, 2}, restarted)};
}

std::vector<Meeting> after_lending(const std::vector<Bout>& bouts) {
  std::vector<Meeting> meetings(bouts.begin(), bouts.end());
  lend_loop_checks(meetings);
  return meetings;
}

TEST(BorrowedChecks, BearOutAnExperimentThatAgreesWithThemAndWidenIt) {
  const std::vector<Meeting> meetings = after_lending(triangle(2, 2.05));
  ASSERT_TRUE(meetings[2].is_borne_out);
  EXPECT_NEAR(*meetings[2].borrowed_check->high, 2 * std::exp(0.05), 1e-9);
  EXPECT_NEAR(*Standings(3, meetings, false).own_gap(meetings[2]).low, std::log(2), 1e-9);
}

TEST(BorrowedChecks, DoNotIfTheyDisagreeOrCannotShowTheLeadThemselves) {
  EXPECT_FALSE(after_lending(triangle(2, 2.15))[2].is_borne_out);
  EXPECT_FALSE(after_lending(triangle(1.04, 1.04))[2].is_borne_out);
  EXPECT_TRUE(after_lending(triangle(1.06, 1.04))[2].is_borne_out);
}

TEST(BorrowedChecks, NeedAWholeWayOfChecksWithLittleNoise) {
  for (const Bout& link :
       {unchecked_bout({2, 1}, 3), checked_bout({2, 1}, 3, 0.25), checked_bout({3, 1}, 3, 0.01)}) {
    std::vector<Bout> bouts = triangle(2, 2);
    bouts[1] = link;
    EXPECT_FALSE(after_lending(bouts)[2].is_borne_out);
    EXPECT_EQ(restarts_in({0, 2}, bouts), Restarts::unchecked);
  }
}

TEST(BorrowedChecks, SpareACheckUntilTheyKeepTheIntervalWide) {
  EXPECT_EQ(restarts_in({0, 2}, triangle(2, 2.005)), Restarts::vouched_for);
  EXPECT_EQ(restarts_in({0, 2}, triangle(2, 2.05)), Restarts::unchecked);
}

TEST(BorrowedChecks, ACaseWhoseCallsDifferIsNotRestartedAgain) {
  std::vector<Bout> bouts = triangle(2, 2);
  bouts[0].calls_differ.subject = true;
  EXPECT_EQ(restarts_in({1, 3}, bouts), Restarts::refuted);
  EXPECT_EQ(restarts_in({0, 3}, bouts), Restarts::unchecked);
}

TEST(BorrowedChecks, NorIsOneThatFailedTwoChecksAndPassedNone) {
  std::vector<Bout> bouts{unchecked_bout({0, 1}, 2), unchecked_bout({1, 2}, 2)};
  bouts[0].restarts_held = false;
  EXPECT_EQ(restarts_in({1, 3}, bouts), Restarts::unchecked);
  bouts[1].restarts_held = false;
  EXPECT_EQ(restarts_in({1, 3}, bouts), Restarts::refuted);
  bouts.push_back(checked_bout({4, 1}, 2, 0.01));
  bouts.back().restarts_held = true;
  EXPECT_EQ(restarts_in({1, 3}, bouts), Restarts::unchecked);
}

TEST(BorrowedChecks, WhereOnlyIntervalsAreOwedTheCheapExperimentGoesOn) {
  std::vector<Bout> bouts{checked_bout({0, 1}, 2, 0.01), unchecked_bout({1, 2}, 2),
                          unchecked_bout({0, 2}, 4)};
  for (Bout& bout : bouts) bout.has_solo_pair = true;
  bouts[1].lacks_only_loop_check = bouts[2].lacks_only_loop_check = false;
  bouts[1].runs_unbroken_loops = true;
  bouts[2].pairs = 3;
  EXPECT_THAT(next_round({}, Aim::intervals, {true, true, true}, bouts), testing::ElementsAre(Matchup{0, 2}));
}

TEST(BorrowedChecks, ComeFromRecordsThatSayWhatTheirUnbrokenLoopsShowed) {
  Simulation simulation(Timing::turns);
  simulation.observations.identity.ranking = RankedArms{.candidate = 1, .baseline = 0};
  simulation.observations.plan.max_slowdown = 0;
  simulation.observations.plan.pairs = 20;
  simulation.slow_candidate_by(1.5);
  const RankedFindings checked = simulation.run().comparison->ranked.value();
  EXPECT_NEAR(checked.unbroken_ratio.value().estimate, 1.5, 0.005);
  EXPECT_FALSE(checked.lacks_only_loop_check);

  simulation.observations.comparison->unbroken_checks.reset();
  const Bout unchecked = bout_of(simulation.observations, true);
  EXPECT_TRUE(unchecked.lacks_only_loop_check && unchecked.may_borrow_check);
  EXPECT_FALSE(unchecked.is_borne_out || unchecked.unbroken_ratio);
  for (const Restarts restarts : {Restarts::unchecked, Restarts::vouched_for}) {
    const Decision decision = Pacer(simulation.observations).next({Seconds::max(), {}, restarts}, true);
    EXPECT_EQ(std::holds_alternative<CheckUnbroken>(decision), restarts == Restarts::unchecked);
  }
}

}  // namespace
}  // namespace assay
