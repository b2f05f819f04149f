#include <gmock/gmock.h>

#include <numeric>

#include "evidence/base/error.hpp"
#include "evidence/record/profile_conclusions.hpp"
#include "evidence/sections/causal/causal_limitations.hpp"
#include "evidence/sections/causal/curve.hpp"
#include "tests/causal/made_up_profile.hpp"

namespace assay {
namespace {

using testing::Contains;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<std::string> codes_of(const CausalProfile& profile) {
  std::vector<std::string> codes;
  for (const auto& limitation : causal_limitations(profile, summarise_causal(profile), true, kNewestEdition))
    codes.push_back(limitation.code);
  return codes;
}

TEST(CausalSummary, RanksTargetsAndKeepsNegativeSlopes) {
  const auto summary =
      summarise_causal(made_up_profile({with_slope(-0.2), with_slope(0.4), with_slope(0)}, 6));
  ASSERT_EQ(summary.targets.size(), 3U);
  EXPECT_EQ(summary.targets[0].symbol, "f1");
  EXPECT_NEAR(summary.targets[0].curve[1].time_saved_percent, 20, 1e-4);
  EXPECT_NEAR(*summary.targets[0].curve[1].amdahl_percent, 25, 1e-9);
  EXPECT_NEAR(time_saved_at(summary.targets[0].curve, 80), 32, 1e-4);
  EXPECT_NEAR(summary.targets[2].curve[2].time_saved_percent, -20, 1e-4);
  EXPECT_EQ(summary.targets[2].curve[2].fitted_percent, 0);
  ASSERT_EQ(summary.decoys.size(), 2U);
  EXPECT_FALSE(summary.targets[0].decoy);
  Record record;
  record.causal = summary;
  EXPECT_THAT(conclude_profiles(record, Wording(kNewestEdition)).at(0),
              HasSubstr("50% off f1 is predicted to save 20.0%"));
}

TEST(CausalSummary, NoiseMakesNoDecoy) {
  EXPECT_THAT(summarise_causal(made_up_profile({with_slope(0)}, 5, {.window = 0.5})).decoys, IsEmpty());
}

TEST(CausalSummary, AWindowWithoutPausesIsItsOwnBaseline) {
  CausalProfile profile = made_up_profile({with_slope(0)}, 6, {.window = 0.3});
  for (auto& process : profile.processes) {
    for (auto& each : process.experiments)
      each.sped_up = {2'000'000, 10'000LL * each.speedup_percent, 0, {10}, {0}};
  }
  const CurvePoint point = summarise_causal(profile).targets[0].curve[1];
  EXPECT_NEAR(*point.low, 25, 1e-6);
  EXPECT_NEAR(*point.high, 25, 1e-6);
}

TEST(CausalSummary, LatencyIsTimeInFlightPerEndedSpan) {
  CausalProfile profile = made_up_profile({with_slope(0)}, 6);
  profile.progress[0].kind = ProgressKind::span;
  for (auto& process : profile.processes) {
    for (auto& each : process.experiments) {
      each.baseline.in_flight_ns = {4000};
      each.sped_up.in_flight_ns = {3000};
    }
  }
  const CausalSummary summary = summarise_causal(profile);
  EXPECT_EQ(summary.progress[0].mean_latency_ns, 400);
  EXPECT_NEAR(summary.targets[0].other_curves.at(0).curve[0].time_saved_percent, 25, 1e-9);
}

TEST(CausalSummary, IntervalsCoverWhenProcessesDiffer) {
  constexpr int kRuns = 400;
  int covered = 0;
  for (int run = 0; run < kRuns; ++run) {
    const auto profile = made_up_profile({with_slope(0.5)}, 8, {.window = 0.05, .process = 0.3}, run);
    const CurvePoint point = summarise_causal(profile).targets[0].curve[2];
    covered += *point.low <= 50 && 50 <= *point.high ? 1 : 0;
  }
  EXPECT_NEAR(covered, kCausalConfidence * kRuns, 0.03 * kRuns);
}

TEST(CausalSummary, ABurstInOneWindowHardlyMovesTheCurve) {
  CausalProfile profile = made_up_profile({with_slope(0.4)}, 6, {.window = 0.005});
  profile.processes[0].experiments[1].sped_up.real_ns *= 3;
  EXPECT_NEAR(summarise_causal(profile).targets[0].curve[1].time_saved_percent, 20, 1);
}

TEST(CausalSummary, PhasesWithoutTheTargetCountInFull) {
  CausalProfile profile = made_up_profile({with_slope(0.8)}, 8, {.window = 0.005});
  for (std::size_t index = 2; index < 8; ++index) {
    for (auto& each : profile.processes[index].experiments) each.sped_up = each.baseline;
  }
  EXPECT_NEAR(summarise_causal(profile).targets[0].curve[2].time_saved_percent, 20, 1);
}

TEST(MonotoneFit, PoolsByWeight) {
  EXPECT_THAT(monotone_fit({-1, 6, 2, 9}, {1, 1, 3, 1}),
              ElementsAre(0, DoubleNear(3, 1e-12), DoubleNear(3, 1e-12), 9));
}

// The max-min formula of isotonic regression is an independent way to the same answer.
TEST(MonotoneFit, EqualsTheMaxMinFormula) {
  std::mt19937 random(1);
  for (int run = 0; run < 200; ++run) {
    std::vector<double> values(1 + random() % 8);
    for (double& value : values) value = static_cast<double>(random() % 40) - 10;
    const auto fit = monotone_fit(values, std::vector<double>(values.size(), 1));
    for (std::size_t i = 0; i < values.size(); ++i) {
      double largest = 0;
      for (std::size_t first = 0; first <= i; ++first) {
        double least = 1e9;
        for (std::size_t end = i + 1; end <= values.size(); ++end)
          least = std::min(
              least, std::accumulate(values.begin() + first, values.begin() + end, 0.0) / (end - first));
        largest = std::max(largest, least);
      }
      EXPECT_NEAR(fit[i], largest, 1e-9);
    }
  }
}

TEST(CausalLimitations, EachFollowsFromItsFact) {
  const CausalProfile sound = made_up_profile({with_slope(0.3)}, 6);
  EXPECT_THAT(codes_of(sound), IsEmpty());
  const std::map<std::string, void (*)(CausalProfile&)> faults{
      {"causal_few_visits", [](CausalProfile& p) { p.processes.resize(2); }},
      {"causal_few_processes", [](CausalProfile& p) { p.processes.resize(4); }},
      {"causal_noisy", [](CausalProfile& p) { p = made_up_profile({with_slope(0.3)}, 6, {.window = 0.5}); }},
      {"causal_more_threads_than_cores",
       [](CausalProfile& p) { p.processes.push_back({.progress_ns = 10, .running_ns = 30}); }},
      {"causal_unseen_time",
       [](CausalProfile& p) { p.processes[0].running_ns = p.processes[0].unseen_ns = 9; }},
      {"causal_missed_threads", [](CausalProfile& p) { p.processes[0].missed_threads = 1; }},
      {"causal_several_programs", [](CausalProfile& p) { p.processes[0].busy_images = 2; }},
      {"causal_lost_records", [](CausalProfile& p) { p.processes[0].lost_records = true; }},
      {"causal_no_lines", [](CausalProfile& p) { p.targets[0].source.reset(); }},
      {"causal_not_settled", [](CausalProfile& p) {
         for (auto& process : p.processes) process.experiments[0].baseline.settled = false;
         for (auto& process : p.processes) process.experiments[1].sped_up.settled = false;
       }}};
  for (const auto& [code, spoil] : faults) {
    CausalProfile profile = sound;
    spoil(profile);
    EXPECT_THAT(codes_of(profile), Contains(code));
  }
}

TEST(CausalSummary, RefusesAProfileThatContradictsItself) {
  const std::vector<void (*)(CausalExperiment&)> faults{
      [](CausalExperiment& each) { each.target = 1; }, [](CausalExperiment& each) { each.target = -1; },
      [](CausalExperiment& each) { each.speedup_percent = 0; },
      [](CausalExperiment& each) { each.baseline.visits.clear(); },
      [](CausalExperiment& each) { each.sped_up.in_flight_ns.clear(); }};
  for (const auto spoil : faults) {
    CausalProfile profile = made_up_profile({with_slope(0.3)}, 2);
    spoil(profile.processes[1].experiments[0]);
    EXPECT_THROW(summarise_causal(profile), Error);
  }
}

}  // namespace
}  // namespace assay
