#include "harness/guest/client/turn_clock.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

namespace assay::client {
namespace {

constexpr std::int64_t kMillisecond = 1'000'000;

// Time passes only when a test says so.
struct FakeTime {
  std::int64_t wall_ns = 5'000 * kMillisecond;
  std::int64_t thread_ns = 70 * kMillisecond;
  std::int64_t other_threads_ns = 9 * kMillisecond;
  std::int64_t cpu_reads = 0;

  void work(std::int64_t ns) {
    wall_ns += ns;
    thread_ns += ns;
  }
  void wait(std::int64_t ns) { wall_ns += ns; }
} fake;

std::int64_t read_fake(clockid_t clock) {
  if (clock == CLOCK_MONOTONIC) return fake.wall_ns;
  ++fake.cpu_reads;
  return fake.thread_ns + (clock == CLOCK_PROCESS_CPUTIME_ID ? fake.other_threads_ns : 0);
}

TurnClock clock_in_a_turn() {
  fake = {};
  TurnClock clock(read_fake);
  clock.begin_turn({}, {});
  return clock;
}

TEST(TurnClock, SumsTimedStretchesAndLeavesOutWhatLiesBetween) {
  TurnClock clock = clock_in_a_turn();
  for (int stretch = 0; stretch < 3; ++stretch) {
    clock.start();
    fake.work(2'000);
    EXPECT_EQ(clock.stop(5), 2'000);
    fake.work(700);
  }
  const protocol::Report report = clock.end_turn();
  EXPECT_EQ(report.calls, 15);
  EXPECT_EQ(report.wall_ns, 6'000);
  EXPECT_EQ(report.cpu_ns, 6'000);
  EXPECT_EQ(report.untimed_ns, 2'100);
  EXPECT_EQ(report.other_threads_cpu_ns, 0);
}

TEST(TurnClock, AddsOtherThreadsToCpuTimeOnly) {
  TurnClock clock = clock_in_a_turn();
  clock.start();
  fake.work(kMillisecond);
  fake.other_threads_ns += 3 * kMillisecond;
  clock.stop(1);
  const protocol::Report report = clock.end_turn();
  EXPECT_EQ(report.wall_ns, kMillisecond);
  EXPECT_EQ(report.cpu_ns, 4 * kMillisecond);
  EXPECT_EQ(report.other_threads_cpu_ns, 3 * kMillisecond);
}

TEST(TurnClock, ATurnOwesNothingToThePreviousOne) {
  TurnClock clock = clock_in_a_turn();
  clock.start();
  fake.work(kMillisecond);
  clock.stop(9);
  clock.end_turn();
  fake.wait(50 * kMillisecond);
  clock.begin_turn({}, {});
  clock.start();
  fake.work(2 * kMillisecond);
  clock.stop(1);
  const protocol::Report report = clock.end_turn();
  EXPECT_EQ(report.calls, 1);
  EXPECT_EQ(report.cpu_ns, 2 * kMillisecond);
}

TEST(TurnClock, ShortStretchesSeldomReadACpuClock) {
  TurnClock clock = clock_in_a_turn();
  fake.cpu_reads = 0;
  for (int stretch = 0; stretch < 1000; ++stretch) {
    clock.start();
    fake.work(1'000);
    clock.stop(1);
  }
  EXPECT_LE(fake.cpu_reads, 1000 * 1'000 / TurnClock::kCpuReadPeriodNs);
}

TEST(TurnClock, CpuTimeIsExactWhereverALongWaitFalls) {
  EXPECT_TRUE(rc::check([] {
    const auto any_wait = [] { return *rc::gen::element(0, 0, 1) * (TurnClock::kCpuReadPeriodNs + 1); };
    const auto any_work = [] { return *rc::gen::inRange<std::int64_t>(0, 2 * TurnClock::kCpuReadPeriodNs); };
    TurnClock clock = clock_in_a_turn();
    std::int64_t worked_ns = 0;
    std::int64_t waited_ns = 0;
    for (int stretch = *rc::gen::inRange(1, 30); stretch > 0; --stretch) {
      fake.work(any_work());
      fake.wait(any_wait());
      const std::int64_t work_ns = any_work();
      const std::int64_t wait_ns = any_wait();
      clock.start();
      fake.work(work_ns);
      fake.wait(wait_ns);
      clock.stop(1);
      worked_ns += work_ns;
      waited_ns += wait_ns;
    }
    const protocol::Report report = clock.end_turn();
    RC_ASSERT(report.cpu_ns == worked_ns);
    RC_ASSERT(report.wall_ns == worked_ns + waited_ns);
  }));
}

}  // namespace
}  // namespace assay::client
