// What a replay is judged by.
#include <gmock/gmock.h>

#include "evidence/base/text.hpp"
#include "evidence/record/figure.hpp"
#include "evidence/sections/change/call_time.hpp"
#include "evidence/sections/replay/hotspots.hpp"
#include "tests/record/simulation.hpp"

namespace assay {
namespace {

struct MadeUpRun {
  double call_ns = 50e6;
  double overhead = 1.02;
  std::map<std::string, std::int64_t> samples{{"parse", 600}, {"hash", 300}, {"write", 100}};
};

CpuProfile profile_with(const std::map<std::string, std::int64_t>& samples) {
  CpuProfile profile;
  ProcessSamples process{.wall_ns = 1'000'000'000, .images = 1};
  for (const auto& [function, hits] : samples) {
    const int index = static_cast<int>(profile.frames.size());
    profile.frames.push_back({.function = function, .named = !contains(function, "+0x")});
    profile.stacks.push_back({{index}});
    process.stacks.push_back(index);
    process.hits.push_back(hits);
    process.weights.push_back(hits * 1'000'000);
  }
  profile.processes = {process, process};
  return profile;
}

Record record_of(const MadeUpRun& run, Simulation& simulation) {
  simulation.observations.plan.pairs = 10;
  simulation.call_ns = run.call_ns;
  simulation.slow_candidate_by(run.overhead);
  simulation.observations.arms.subject.cpu_profile = profile_with(run.samples);
  return simulation.run();
}

Record replay_of(const MadeUpRun& then, const MadeUpRun& now) {
  Simulation original(Timing::process, false);
  const Record record = record_of(then, original);
  Simulation replay(Timing::process, false);
  replay.observations.replay = {.figure = figure_to_replay(original.observations, record, kNewestEdition),
                                .hotspots = hotspots_to_replay(original.observations, kNewestEdition)};
  return record_of(now, replay);
}

Reproduction outcome_of_replay(const MadeUpRun& then, const MadeUpRun& now) {
  return replay_of(then, now).replay->outcome;
}

TEST(ReplayOfRun, JudgesTheTimeAndNotTheOverhead) {
  const Record record = replay_of({}, {.overhead = 1.5});
  EXPECT_EQ(record.replay->outcome, Reproduction::reproduced);
  EXPECT_EQ(record.replay->figure, FigureKind::time);
  EXPECT_THAT(record.conclusion,
              testing::HasSubstr("The hotspots agree: parse had 60% of the samples then and 60% now."));
  EXPECT_EQ(outcome_of_replay({}, {.call_ns = 75e6}), Reproduction::not_reproduced);
  EXPECT_EQ(outcome_of_replay({}, {.call_ns = 30e6}), Reproduction::not_reproduced);
}

TEST(ReplayOfRun, ATimeThatTheMachineCanExplainIsInconclusive) {
  const Record record = replay_of({}, {.call_ns = 56e6});
  EXPECT_EQ(record.replay->outcome, Reproduction::inconclusive);
  EXPECT_THAT(record.conclusion, testing::HasSubstr("a machine's own speed can move by 25%"));
}

TEST(ReplayOfRun, TheSameTimeSpentElsewhereDoesNotReproduce) {
  const Record record =
      replay_of({}, {.samples = {{"parse", 350}, {"hash", 300}, {"write", 50}, {"copy", 300}}});
  EXPECT_EQ(record.replay->outcome, Reproduction::not_reproduced);
  EXPECT_EQ(record.replay->figure_outcome, Reproduction::reproduced);
  EXPECT_THAT(record.conclusion,
              testing::HasSubstr("The hotspots differ: copy had 0% of the samples then and 30% now."));
}

TEST(ReplayOfRun, SharesMayMoveByTheirIntervalAndTheTolerance) {
  const auto with_parse_at = [](std::int64_t hits) {
    return outcome_of_replay({.samples = {{"parse", 600}, {"hash", 400}}},
                             {.samples = {{"parse", hits}, {"hash", 1000 - hits}}});
  };
  // Of 2,000 samples, a share near 60% is known to 2.1 points.
  EXPECT_EQ(with_parse_at(660), Reproduction::reproduced);
  EXPECT_EQ(with_parse_at(680), Reproduction::inconclusive);
  EXPECT_EQ(with_parse_at(700), Reproduction::not_reproduced);
}

TEST(ReplayOfRun, OffsetsOfUnnamedCodeMayDiffer) {
  EXPECT_EQ(outcome_of_replay({.samples = {{"app+0x10", 500}}}, {.samples = {{"app+0x20", 500}}}),
            Reproduction::reproduced);
}

TEST(ReplayOfRun, HotspotsNeedSamplesOnBothSides) {
  EXPECT_EQ(outcome_of_replay({}, {.samples = {}}), Reproduction::inconclusive);
  const Record record = replay_of({.samples = {{"parse", 3}}}, {.samples = {{"hash", 3}}});
  EXPECT_EQ(record.replay->outcome, Reproduction::reproduced);
  EXPECT_FALSE(record.replay->hotspots);
}

Record compare_noisily(double ratio, std::optional<std::int64_t> pairs, Simulation& simulation) {
  simulation.noise = 0.12;
  simulation.observations.plan.pairing = Pairing::alternate;
  simulation.observations.plan.pairs = pairs;
  simulation.slow_candidate_by(ratio);
  return simulation.run();
}

Record replay_of_slowdown(double then, double now) {
  Simulation original(Timing::process);
  const Record record = compare_noisily(then, std::nullopt, original);
  Simulation replay(Timing::process);
  replay.observations.replay = {.figure = figure_to_replay(original.observations, record, kNewestEdition),
                                .concluded = outcome_to_replay(record)};
  return compare_noisily(now, record.comparison->pairs, replay);
}

TEST(ReplayOfComparison, NeedNotBeMorePreciseThanTheOriginal) {
  const Record record = replay_of_slowdown(1.3, 1.33);
  EXPECT_EQ(record.replay->figure_outcome, Reproduction::inconclusive);
  EXPECT_EQ(record.replay->outcome, Reproduction::reproduced);
  EXPECT_THAT(record.conclusion, testing::HasSubstr("only its exact size is open"));
}

TEST(ReplayOfComparison, TheSameVerdictAloneIsNotEnough) {
  const Record record = replay_of_slowdown(1.3, 2.5);
  EXPECT_EQ(record.replay->outcome, Reproduction::not_reproduced);
  EXPECT_THAT(record.conclusion, testing::HasSubstr("The verdict is reproduced, but the size"));
}

TEST(ReplayOfComparison, AChangeOutsideTheOriginalsIntervalStaysOpen) {
  Replay replay{.tolerance = 0.05, .quotient = Estimate{1.08, 0.98, 1.19}};
  judge_conclusions({true, BoundedChange{1.3, 1.23, 1.38}}, {true, BoundedChange{1.4, 1.3, 1.5}}, replay);
  EXPECT_EQ(replay.outcome, Reproduction::inconclusive);
  EXPECT_EQ(replay.same_verdict, true);
}

// The time that the functions of a 50 ms command share, where it takes as long again off the CPU.
double time_shared_by_functions(Pairing pairing, bool is_queued) {
  Simulation simulation(Timing::process);
  simulation.observations.plan.pairing = pairing;
  simulation.slow_candidate_by(1.3);
  simulation.amend = [&](Arm, Pairing, Process& process) {
    process.queued_ns = is_queued ? process.wall_ns : 0;
    process.wall_ns *= 2;
  };
  const Record record = simulation.run();
  return call_time_of(simulation.observations, *record.comparison, SampledEvent::cpu_time, kNewestEdition)
      ->baseline_ns;
}

TEST(CallTime, IsTheHeadlinesUnlessWaitingWasCompared) {
  EXPECT_NEAR(time_shared_by_functions(Pairing::duet, false), 100e6, 1e6);
  EXPECT_NEAR(time_shared_by_functions(Pairing::alternate, true), 100e6, 1e6);
  EXPECT_NEAR(time_shared_by_functions(Pairing::alternate, false), 50e6, 1e6);
}

}  // namespace
}  // namespace assay
