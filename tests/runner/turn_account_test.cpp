#include "harness/os/turn_account.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace assay {
namespace {

constexpr std::int64_t kUs = 1000;
constexpr std::int64_t kTurnNs = 1000 * kUs;

TaskTurn never_sleeps(std::int64_t running_us) {
  return {.running_ns = running_us * kUs, .had_work_throughout = true};
}

TaskTurn sometimes_sleeps(std::int64_t running_us, std::int64_t queued_us, std::int64_t sleeps = 0) {
  return {.running_ns = running_us * kUs, .queued_ns = queued_us * kUs, .sleeps = sleeps};
}

TurnAccount on_two_cores(const std::vector<TaskTurn>& tasks) { return account_for_turn(kTurnNs, tasks, 2); }

std::int64_t displaced_us(const std::vector<TaskTurn>& tasks) {
  return on_two_cores(tasks).displaced_ns / kUs;
}

TEST(DisplacedTime, IsWhatTheSameWorkWouldHaveSavedOnFreeCores) {
  EXPECT_EQ(displaced_us({never_sleeps(1000), never_sleeps(1000)}), 0);
  EXPECT_EQ(displaced_us({never_sleeps(600)}), 400);
  EXPECT_EQ(displaced_us({never_sleeps(1000), never_sleeps(0)}), 500);
  EXPECT_EQ(displaced_us({never_sleeps(0), never_sleeps(0)}), 1000);
}

TEST(DisplacedTime, LeavesInSleep) { EXPECT_EQ(displaced_us({sometimes_sleeps(300, 200)}), 200); }

TEST(DisplacedTime, LeavesInQueueingBehindTheWorkloadsOwnThreads) {
  EXPECT_EQ(displaced_us(std::vector(8, never_sleeps(250))), 0);
  EXPECT_EQ(displaced_us(std::vector(8, never_sleeps(125))), 500);
}

TEST(DisplacedTime, LeavesInTheCostOfHandingWorkOver) {
  EXPECT_EQ(displaced_us({sometimes_sleeps(400, 600, 30)}), 0);
}

TEST(DisplacedTime, LeavesInTheQueueingOfATaskThatOnlyTheSignalsWoke) {
  EXPECT_EQ(displaced_us({never_sleeps(1000), {.queued_ns = kTurnNs, .had_work = false}}), 0);
}

TEST(DisplacedTime, LeavesOutQueueingAfterTheTurn) {
  TaskTurn late = sometimes_sleeps(300, 3200);
  late.late_ns = 3000 * kUs;
  EXPECT_EQ(on_two_cores({late}).overrun_ns, 0);
  EXPECT_EQ(displaced_us({late}), 200);
}

TEST(TurnAccount, HoldsTheWorkOfAThreadThatRanOnWhileTheSignalWaitedForAnother) {
  const TurnAccount account = on_two_cores({never_sleeps(0), never_sleeps(4000)});
  EXPECT_EQ(account.overrun_ns, 3000 * kUs);
  EXPECT_EQ(account.displaced_ns, 2000 * kUs);
}

TEST(TurnAccount, NoticesATaskThatHardlyRan) {
  EXPECT_TRUE(on_two_cores({never_sleeps(1000), never_sleeps(5)}).starves_a_task);
  EXPECT_FALSE(on_two_cores({never_sleeps(1000), never_sleeps(900)}).starves_a_task);
  EXPECT_FALSE(on_two_cores({never_sleeps(1000), sometimes_sleeps(5, 0)}).starves_a_task);
}

}  // namespace
}  // namespace assay
