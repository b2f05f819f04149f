#include "harness/os/job_queue.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <set>

namespace assay {
namespace {

using std::chrono::milliseconds;
using testing::ElementsAre;
using testing::IsEmpty;

class TwoOfThreeCores : public testing::Test {
 protected:
  std::vector<int> ask(int job, Need need, int liked_core = -1) {
    queue_.ask(job, need, liked_core, now_);
    return after({});
  }

  std::vector<int> leave(int job) {
    queue_.leave(job, now_);
    return after({});
  }

  std::vector<int> after(milliseconds time) { return queue_.grant(std::array{0, 2, 4}, 2, now_ += time); }

  const JobQueue& queue() const { return queue_; }

 private:
  JobQueue queue_;
  Clock::time_point now_{std::chrono::hours(1)};
};

TEST_F(TwoOfThreeCores, GiveEachJobItsOwnAndTheOneThatItLikesIfThatIsFree) {
  EXPECT_THAT(ask(0, Need::core, 4), ElementsAre(0));
  EXPECT_FALSE(queue()[0].had_company);
  EXPECT_THAT(ask(1, Need::core, 4), ElementsAre(1));
  EXPECT_THAT(ask(2, Need::core, 3), IsEmpty());
  EXPECT_EQ(queue()[0].core, 4);
  EXPECT_EQ(queue()[1].core, 0);
  EXPECT_TRUE(queue()[0].had_company);
  EXPECT_THAT(ask(1, Need::core), ElementsAre(2));
  EXPECT_EQ(queue()[2].core, 0);  // 3 is the other thread of a core
}

TEST_F(TwoOfThreeCores, EmptyForAJobThatNeedsTheMachine) {
  ask(0, Need::core);
  ask(1, Need::core);
  EXPECT_THAT(ask(2, Need::machine), IsEmpty());
  EXPECT_THAT(ask(0, Need::machine), IsEmpty());
  EXPECT_THAT(ask(1, Need::core), ElementsAre(2));
  EXPECT_THAT(ask(2, Need::core), ElementsAre(0));
  EXPECT_FALSE(queue()[0].had_company);
  EXPECT_THAT(ask(0, Need::machine), ElementsAre(1, 2));
}

TEST_F(TwoOfThreeCores, StayBusyWithBriefStepsWhileALongOneHoldsUpTheMachine) {
  ASSERT_THAT(ask(0, Need::core_for_long), ElementsAre(0));
  EXPECT_THAT(ask(1, Need::machine), IsEmpty());
  EXPECT_THAT(ask(2, Need::core), ElementsAre(2));
  EXPECT_THAT(ask(0, Need::core), IsEmpty());
  EXPECT_THAT(ask(2, Need::core), ElementsAre(1));
}

TEST_F(TwoOfThreeCores, StartLongStepsTogether) {
  ask(0, Need::core);
  EXPECT_THAT(ask(1, Need::core_for_long), IsEmpty());
  EXPECT_THAT(ask(0, Need::machine), ElementsAre(0));
  EXPECT_THAT(ask(0, Need::core_for_long), ElementsAre(0, 1));
}

TEST_F(TwoOfThreeCores, HoldBackALongStepOnlyForAWhile) {
  ask(0, Need::core);
  ask(1, Need::core_for_long);
  EXPECT_THAT(after(milliseconds(1000)), IsEmpty());
  EXPECT_THAT(after(milliseconds(1000)), ElementsAre(1));

  EXPECT_THAT(ask(1, Need::core_for_long), IsEmpty());
  EXPECT_THAT(leave(0), IsEmpty());  // its successor may be starting
  EXPECT_THAT(after(milliseconds(300)), ElementsAre(1));
}

TEST_F(TwoOfThreeCores, AreNeverSharedAndStarveNoJob) {
  constexpr int kJobs = 5;
  constexpr std::array kNeeds{Need::core, Need::core, Need::core, Need::machine, Need::core_for_long};
  std::mt19937 random(1);
  std::array<int, kJobs> steps_waited{};
  for (int job = 0; job < kJobs; ++job) ask(job, Need::core);
  for (int step = 0; step < 20'000; ++step) {
    after(milliseconds(100));
    const int ended = static_cast<int>(random() % kJobs);
    if (queue()[ended].is_granted)
      ask(ended, kNeeds[random() % kNeeds.size()], static_cast<int>(random() % 5));
    std::multiset<int> held;
    for (int job = 0; job < kJobs; ++job) {
      if (queue()[job].is_granted) held.insert(queue()[job].core);
      steps_waited[job] = queue()[job].is_granted ? 0 : steps_waited[job] + 1;
      ASSERT_LT(steps_waited[job], 300);
    }
    ASSERT_LE(held.size(), held.contains(-1) ? 1U : 2U);
    ASSERT_EQ(held.size(), std::set(held.begin(), held.end()).size());
  }
}

}  // namespace
}  // namespace assay
