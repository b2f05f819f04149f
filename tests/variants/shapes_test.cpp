#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "harness/runner/shape.hpp"

namespace assay {
namespace {

Pace pace_of_call(double ns, bool is_callable = false) {
  return {.call_ns = ns, .cost_ns = ns, .times_batches = is_callable};
}

Calibration of_alternatives(const Pace& baseline, const Pace& candidate) {
  return {.timing = Timing::turns,
          .pace = baseline.cost_ns > candidate.cost_ns ? baseline : candidate,
          .own_paces = PerArm<Pace>{baseline, candidate}};
}

RC_GTEST_PROP(Shapes, TheQuickerArmFillsTheSlowerOnesTurns, (bool is_callable, bool is_first)) {
  const double quick_ns = std::pow(10, *rc::gen::inRange(0, 40) / 10.0);
  const double slow_ns = quick_ns * *rc::gen::inRange(3, 1000);
  const Pairing pairing = *rc::gen::element(Pairing::lockstep, Pairing::duet, Pairing::alternate);
  const Pace quick = pace_of_call(quick_ns, is_callable);
  const Pace slow = pace_of_call(slow_ns, is_callable);
  const auto [baseline, candidate] = shapes_for(
      is_first ? of_alternatives(quick, slow) : of_alternatives(slow, quick), pairing, Length::brief);
  RC_ASSERT(baseline.turns() == candidate.turns());
  RC_ASSERT(baseline.warmup_turns == candidate.warmup_turns);
  RC_ASSERT(baseline.calls_per_turn % baseline.batch_size == 0);
  RC_ASSERT(candidate.calls_per_turn % candidate.batch_size == 0);
  const double ratio =
      baseline.calls_per_turn * baseline.cost_ns / (candidate.calls_per_turn * candidate.cost_ns);
  RC_ASSERT(std::abs(ratio - 1) < 0.2);
}

TEST(Shapes, VersionsOfOneWorkloadMakeTheSameCalls) {
  const Calibration calibration{.timing = Timing::turns, .pace = pace_of_call(1000)};
  const auto [baseline, candidate] = shapes_for(calibration, Pairing::lockstep, Length::brief);
  EXPECT_EQ(baseline.calls, candidate.calls);
  EXPECT_EQ(baseline.calls_per_turn, 150);
}

TEST(Shapes, ACallableThatFixesItsCallsFixesOnlyItsOwn) {
  Pace fixed = pace_of_call(1e5, true);
  fixed.calls_per_process = 7;
  const auto [baseline, candidate] =
      shapes_for(of_alternatives(fixed, pace_of_call(1e3, true)), Pairing::lockstep, Length::unbroken);
  EXPECT_EQ(baseline.calls, 7);
  EXPECT_NEAR(candidate.calls * 1e3, kUnbrokenNs, kUnbrokenNs / 100);
}

TEST(Shapes, AQuickArmRunsNoLongerThanAsWrittenOrThanItHasInputFor) {
  Pace quick = pace_of_call(100);
  const auto calls_beside = [&](double slow_ns) {
    return shapes_for(of_alternatives(quick, pace_of_call(slow_ns)), Pairing::duet, Length::brief)
        .reference.calls;
  };
  EXPECT_EQ(calls_beside(5e9) * 100, kUnbrokenNs);
  quick.most_calls = 1000;
  EXPECT_LE(calls_beside(1e6), 1000);
}

TEST(Shapes, OnlyArmsThatAreAlikeShareOne) {
  EXPECT_TRUE(can_share_shape({pace_of_call(100), pace_of_call(190)}));
  EXPECT_FALSE(can_share_shape({pace_of_call(210), pace_of_call(100)}));
  Pace fixed = pace_of_call(100);
  fixed.calls_per_process = 5;
  EXPECT_FALSE(can_share_shape({fixed, pace_of_call(100)}));
}

}  // namespace
}  // namespace assay
