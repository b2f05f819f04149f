#include <gmock/gmock.h>

#include "harness/profilers/causal/causal_schedule.hpp"
#include "harness/profilers/causal/causal_targets.hpp"
#include "tests/causal/made_up_profile.hpp"

namespace assay {
namespace {

TEST(CausalSchedule, FavoursThePromisingAndStarvesNone) {
  const auto schedule =
      schedule_experiments(made_up_profile({with_slope(0.5), with_slope(0)}, 6), kMadeUpSpeedups, 7);
  std::array<int, 2> turns{};
  int baselines_first = 0;
  for (const auto& experiment : schedule) {
    ++turns.at(experiment.target);
    baselines_first += experiment.baseline_first;
  }
  EXPECT_GT(turns[0], 2 * turns[1]);
  EXPECT_LT(turns[0], 3 * turns[1]);
  EXPECT_NEAR(baselines_first, schedule.size() / 2.0, 6);
}

TEST(CausalSchedule, TriesANewTargetFirst) {
  CausalProfile profile = made_up_profile({with_slope(0.5)}, 6);
  profile.targets.push_back(profile.targets[0]);
  const auto schedule = schedule_experiments(profile, kMadeUpSpeedups, 7);
  for (std::size_t i = 0; i < 30; ++i) EXPECT_EQ(schedule[i].target, 1);
}

TEST(CausalSchedule, StopsOnlyWhenEveryCurveIsKnown) {
  EXPECT_TRUE(curves_are_known(made_up_profile({with_slope(0.5)}, 12, {.window = 0.001})));
  EXPECT_FALSE(curves_are_known(made_up_profile({with_slope(0.5)}, 4, {.window = 0.001})));
  EXPECT_FALSE(curves_are_known(made_up_profile({with_slope(0.5)}, 12, {.window = 0.2})));
}

TEST(CausalSchedule, WindowsSpanAProgramsOwnStallsButNotTheMachinesBursts) {
  const auto visits_per_window = [](std::vector<double> gaps) {
    const MarkId pace{.name = "items"};
    CausalTraces traces;
    traces.undelayed = {.processes = 1,
                        .progress_ns = 2'000'000'000,
                        .visits = {{pace, 2000}},
                        .window_gaps = std::move(gaps)};
    probe::CausalPlan plan{};
    plan_windows(traces, pace, 2, window_stretch(traces.undelayed), plan);
    return plan.window_visits;
  };
  EXPECT_EQ(visits_per_window({0.02, 0.1, 1.5, 0.05, 0.03, 0.9, 0.1, 0.04}), 12);
  EXPECT_EQ(visits_per_window({1.2, 0.1, 1.5, 0.05, 1.3, 0.9, 0.1, 1.4}), 96);
}

TEST(CausalTargets, AFunctionIsNamedWithOrWithoutScopesAndParameters) {
  for (const char* asked : {"parse", "Reader::parse", "json::Reader::parse", "parse(char const*)"})
    EXPECT_TRUE(names_function(asked, "json::Reader::parse(char const*)")) << asked;
  EXPECT_TRUE(names_function("heavy", "(anonymous namespace)::heavy"));
  EXPECT_TRUE(names_function("sum", "int sum<int>(int)"));
  for (const char* asked : {"", "arse", "pars", "Reader", "const"})
    EXPECT_FALSE(names_function(asked, "json::Reader::parse(char const*)")) << asked;
  EXPECT_FALSE(names_function("run", "run(int)::{lambda()#1}::operator()"));
}

TEST(CausalTargets, ALineIsNamedByTheEndOfItsPath) {
  const ProfileFrame frame{.function = "f", .file = "/src/codec/json.cpp", .line = 42};
  for (const char* asked : {"json.cpp:42", "codec/json.cpp:42", "/src/codec/json.cpp:42"})
    EXPECT_TRUE(names_line(asked, frame)) << asked;
  for (const char* asked : {"son.cpp:42", "json.cpp:4", "json.cpp"})
    EXPECT_FALSE(names_line(asked, frame)) << asked;
}

}  // namespace
}  // namespace assay
