// How a run finds its profiler's overhead, and what it says when that takes long.
#include <gmock/gmock.h>

#include "evidence/gate/overhead.hpp"
#include "evidence/gate/pairing.hpp"
#include "harness/runner/progress.hpp"
#include "tests/record/simulation.hpp"

namespace assay {
namespace {

using testing::HasSubstr;

// Profiling costs 2%. Each solo process is off by up to 10%, and two that share a core by up to 0.5%.
class ProfiledRun : public Simulation {
 public:
  explicit ProfiledRun(Timing timing) : Simulation(timing, false) {
    observations.paired_execution->overhead.emplace();
    factor = [this](const SimulatedTurn& turn) {
      if (turn.number == 0) mood_ = 0.9 + 0.2 * (stats::splitmix64(3, moods_++) >> 11) * 0x1p-53;
      return (is_solo(turn.pairing) ? mood_ : 1) * (turn.arm == Arm::subject ? cost(turn) : 1);
    };
  }
  ProfiledRun(const ProfiledRun&) = delete;
  ProfiledRun& operator=(const ProfiledRun&) = delete;

  std::function<double(const SimulatedTurn&)> cost = [](const SimulatedTurn&) { return 1.02; };

 private:
  double mood_ = 1;
  std::uint64_t moods_ = 0;
};

std::string remedy_for_overhead(const Record& record) {
  for (const Limitation& limitation : record.limitations) {
    if (limitation.code == "overhead_unknown") return limitation.remedy;
  }
  return "";
}

void expect_well_known(const Record& record, Pairing pairing, double truth) {
  const Experiment& run = *record.paired_execution;
  EXPECT_EQ(run.pairing, pairing);
  EXPECT_EQ(run.assessment, Verdict::measured);
  EXPECT_THAT(truth, testing::AllOf(testing::Gt(*run.ratio->low), testing::Lt(*run.ratio->high)));
  EXPECT_LE(*run.ratio->high - *run.ratio->low, 0.03);
  EXPECT_GE(run.solo_pairs, run.pairs);
  EXPECT_EQ(remedy_for_overhead(record), "");
}

TEST(OverheadPairs, AreFineForCallablesAndConcurrentCommands) {
  expect_well_known(ProfiledRun(Timing::turns).run(), Pairing::lockstep, 1.02);
  ProfiledRun command(Timing::process);
  command.observations.plan.concurrent = true;
  expect_well_known(command.run(), Pairing::duet, 1.02);
}

TEST(OverheadPairs, CountTheFewTurnsThatHoldASample) {
  ProfiledRun run(Timing::turns);
  run.cost = [](const SimulatedTurn& turn) { return turn.number % 20 == 7 ? 1.05 : 1; };
  run.noise = 0.0001;
  EXPECT_NEAR(run.run().paired_execution->ratio->estimate, 1.0025, 0.0002);
}

TEST(OverheadPairs, GiveNoAbsoluteTime) {
  ProfiledRun run(Timing::turns);
  run.factor = [](const SimulatedTurn& turn) { return is_solo(turn.pairing) ? 1 : 1.1; };
  const Record record = run.run();
  EXPECT_EQ(record.paired_execution->pairing, Pairing::lockstep);
  EXPECT_LT(record.main_arm()->per_call->max_ns, 1.01e6);
}

TEST(OverheadPairs, NeverPutTwoCopiesSideBySideUnlessAllowed) {
  const auto is_all_solo = [](Timing timing, auto edit_plan) {
    ProfiledRun run(timing);
    edit_plan(run.observations.plan);
    run.run(Seconds(3));
    return std::ranges::all_of(run.observations.paired_execution->pairs,
                               [](const Pair& pair) { return is_solo(pair.pairing); });
  };
  EXPECT_FALSE(is_all_solo(Timing::turns, [](Plan&) {}));
  EXPECT_TRUE(is_all_solo(Timing::process, [](Plan&) {}));
  EXPECT_TRUE(is_all_solo(Timing::turns, [](Plan& plan) { plan.exclusive = true; }));
  EXPECT_TRUE(is_all_solo(Timing::turns, [](Plan& plan) { plan.pairs = 12; }));
  EXPECT_TRUE(is_all_solo(Timing::turns, [](Plan& plan) { plan.profile = ProfileKind::causal; }));
  EXPECT_TRUE(is_all_solo(Timing::turns, [](Plan& plan) { plan.sampler.event = "wall-time"; }));
}

TEST(OverheadPairs, AreDroppedIfSoloPairsShowAnotherOverhead) {
  ProfiledRun run(Timing::turns);
  run.factor = [](const SimulatedTurn& turn) {
    return turn.arm == Arm::reference ? 1 : is_solo(turn.pairing) ? 1.02 : 1.08;
  };
  const Record record = run.run();
  EXPECT_EQ(record.paired_execution->pairing, Pairing::alternate);
  EXPECT_NEAR(record.paired_execution->ratio->estimate, 1.02, 0.005);
  EXPECT_TRUE(is_limited_by(record, "solo_ratio_differs"));
}

TEST(OverheadPairs, GiveWayToAnOpenBudget) {
  ProfiledRun run(Timing::process);
  run.noise = 0.05;
  run.observations.plan.concurrent = true;
  run.observations.plan.budgets = {parse_budget("median<50ms", run.observations.plan.metric)};
  const Record record = run.run();
  ASSERT_EQ(record.verdict, Verdict::inconclusive);
  EXPECT_LT(record.paired_execution->pairs, 15);
  EXPECT_GE(record.paired_execution->solo_pairs, 100);  // as many as fit into the usual time
}

TEST(WideOverhead, IsStatedWithWhatWouldNarrowIt) {
  const auto remedy = [](Timing timing, auto edit) {
    ProfiledRun run(timing);
    edit(run);
    const Record record = run.run(Seconds(run.observations.plan.time_s.value_or(3)));
    EXPECT_THAT(record.conclusion,
                testing::ContainsRegex("Profiling cost [-+0-9.]+% \\([-+0-9.]+% to [-+0-9.]+%\\)"));
    return remedy_for_overhead(record);
  };
  EXPECT_THAT(remedy(Timing::process, [](ProfiledRun&) {}), HasSubstr("say with --concurrent"));
  EXPECT_EQ(remedy(Timing::turns, [](ProfiledRun& run) { run.observations.plan.pairs = 14; }),
            "For a narrower interval, leave out --pairs.");
  EXPECT_EQ(
      remedy(Timing::process, [](ProfiledRun& run) { run.observations.plan.pairs = 14; }),
      "For a narrower interval, add --concurrent if two copies may run at once, and leave out --pairs.");
  EXPECT_THAT(remedy(Timing::turns, [](ProfiledRun& run) { run.observations.plan.time_s = 1.6; }),
              testing::MatchesRegex("For a narrower interval, allow --time [5-7]s\\."));
  EXPECT_THAT(remedy(Timing::turns, [](ProfiledRun& run) { run.observations.plan.exclusive = true; }),
              HasSubstr("Four times the pairs"));
}

TEST(ExtensionNotice, GivesTheLimitAndNoForecast) {
  Simulation simulation(Timing::process);
  simulation.slow_candidate_by(1.02);
  simulation.noise = 0.1;
  simulation.run(Seconds(12));
  Pacer pacer(simulation.observations);
  pacer.next({Seconds(12)}, true);
  EXPECT_EQ(extension_notice(pacer, {Seconds(60)}, Seconds(12)), std::nullopt);
  EXPECT_THAT(extension_notice(pacer, {}, Seconds(12)).value_or(""),
              testing::EndsWith(
                  ", so measuring goes beyond the usual 10 s, for up to 10 minutes. --time sets a limit."));
}

}  // namespace
}  // namespace assay
