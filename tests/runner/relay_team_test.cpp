#include "harness/os/relay_team.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace assay {
namespace {

constexpr std::int64_t kTurnNs = 1'000'000;

std::int64_t displaced(double running_turns, double queued_turns, int cores, std::int64_t arrivals = 0) {
  return displaced_ns(kTurnNs,
                      {std::llround(running_turns * kTurnNs), std::llround(queued_turns * kTurnNs), arrivals},
                      cores);
}

TEST(DisplacedTime, IsWhatTheSameWorkWouldHaveSavedOnFreeCores) {
  EXPECT_EQ(displaced(2, 0, 2), 0);
  EXPECT_EQ(displaced(0.6, 0.4, 2), 400'000);
  EXPECT_EQ(displaced(1, 1, 2), 500'000);  // one of two threads never ran
  EXPECT_EQ(displaced(0, 2, 2), kTurnNs);
}

TEST(DisplacedTime, LeavesInSleep) { EXPECT_EQ(displaced(0.3, 0.2, 2), 200'000); }

TEST(DisplacedTime, LeavesInQueueingBehindTheWorkloadsOwnThreads) {
  EXPECT_EQ(displaced(2, 6, 2), 0);
  EXPECT_EQ(displaced(1, 7, 2), 500'000);
}

TEST(DisplacedTime, LeavesInTheCostOfHandingWorkOver) { EXPECT_EQ(displaced(0.4, 0.6, 2, 30), 0); }

}  // namespace
}  // namespace assay
