// Holds --min-speedup, --precision and the heading "faster" to what docs/claims.md says.
#include <gmock/gmock.h>

#include "evidence/base/error.hpp"
#include "evidence/gate/precision.hpp"
#include "evidence/report/case_text.hpp"
#include "evidence/report/suite_text.hpp"
#include "tests/claims/simulated_claims.hpp"

namespace assay {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

TEST(ClaimRates, AClearGainPassesAndAClearShortfallFails) {
  for (const Trap trap : {Trap::none, Trap::none_in_turns, Trap::relay, Trap::layouts}) {
    EXPECT_EQ(tally_claims({trap, 0.9, 0.8}, 10).verdicts[Verdict::pass], 10);
    EXPECT_EQ(tally_claims({trap, 0.9, 0.97}, 10).verdicts[Verdict::regression], 10);
  }
}

TEST(ClaimRates, AGainAtTheClaimIsSeldomDecided) {
  EXPECT_GE(tally_claims({Trap::none, 0.9, 0.9}, 40, Seconds(5)).verdicts[Verdict::inconclusive], 39);
}

TEST(ClaimRates, AGainThatOnlySeemsToBeThereDoesNotPass) {
  for (const ClaimScenario& scenario :
       {ClaimScenario{Trap::pairing, 0.9, 0.93, 0.88}, ClaimScenario{Trap::pairing, 0.98, 1, 0.97},
        ClaimScenario{Trap::relay, 0.98, 1, 0.97}, ClaimScenario{Trap::first_calls, 0.98, 1, 0.97},
        ClaimScenario{Trap::slow_mode, 0.9, 0.93, 0.8}, ClaimScenario{Trap::cliff, 0.9, 0.92, 0.85}}) {
    EXPECT_EQ(tally_claims(scenario, 10, Seconds(5)).verdicts[Verdict::pass], 0)
        << static_cast<int>(scenario.trap);
  }
}

// A command that prints these figures every time.
Record gate_printed(double baseline, double candidate, const std::function<void(Simulation&)>& amend = {},
                    std::optional<double> step = {}) {
  Simulation simulation(Timing::process);
  simulation.observations.plan.parse_gates({"output:([0-9]+)"});
  simulation.observations.plan.min_speedup = 0.1;
  simulation.amend = [=](Arm arm, Pairing, Process& process) {
    process.values["output"] = arm == Arm::reference ? baseline : candidate;
    process.output_step = step;
  };
  if (amend) amend(simulation);
  return simulation.run();
}

TEST(Claims, ACountPassesAtTheClaimAndNotBelowIt) {
  EXPECT_EQ(gate_printed(1000, 900).verdict, Verdict::pass);
  EXPECT_EQ(gate_printed(1000, 1000).verdict, Verdict::regression);
  const Record short_of_it = gate_printed(1000, 901);
  EXPECT_EQ(short_of_it.verdict, Verdict::regression);
  EXPECT_THAT(short_of_it.conclusion, HasSubstr("short of the claimed gain: a value at least 10% lower"));
  EXPECT_THAT(short_of_it.conclusion, HasSubstr("It is better, but by less."));
}

TEST(Claims, ARateMustRiseByAsMuchAsSavesThatTime) {
  const auto as_rate = [](Simulation& each) { each.observations.plan.metric.stated_higher_is_better = true; };
  EXPECT_EQ(gate_printed(900, 1000, as_rate).verdict, Verdict::pass);
  EXPECT_EQ(gate_printed(1000, 800, as_rate).verdict, Verdict::regression);
  const Record record = gate_printed(1000, 1100, as_rate);
  EXPECT_EQ(record.verdict, Verdict::regression);
  EXPECT_THAT(record.purpose, HasSubstr("at least 11.1% higher"));
}

TEST(Claims, ADifferenceNeverPasses) {
  EXPECT_EQ(gate_printed(0, 0).verdict, Verdict::regression);
  const Record record = gate_printed(-100, -101);
  EXPECT_EQ(record.verdict, Verdict::inconclusive);
  EXPECT_TRUE(is_limited_by(record, "gain_without_ratio"));
}

TEST(Claims, RoundingCannotMakeUpTheGain) {
  const Record rounded = gate_printed(1.0, 0.9, {}, 0.1);  // they may be 0.95 and 0.94
  EXPECT_EQ(rounded.verdict, Verdict::inconclusive);
  EXPECT_TRUE(is_limited_by(rounded, "coarse_figure"));
  EXPECT_EQ(gate_printed(1.0, 0.5, {}, 0.1).verdict, Verdict::pass);
}

TEST(Claims, IdenticalArmsNeverPassWhateverIsMeasured) {
  const Record record = gate_printed(1000, 500, [](Simulation& simulation) {
    for (const Arm arm : kArms)
      simulation.observations.arms[arm].build = {.executable = "/a",
                                                 .executable_sha256 = std::string(64, 'a')};
  });
  EXPECT_EQ(record.verdict, Verdict::inconclusive);
  EXPECT_TRUE(is_limited_by(record, "gain_of_identical_arms"));
}

TEST(Claims, ACaseWithoutABaselineDoesNotPassOnItsBudget) {
  Simulation simulation(Timing::process, false);
  simulation.observations.plan.parse_gates({.budgets = {"median<1s"}});
  simulation.observations.plan.min_speedup = 0.1;
  const Record record = simulation.run();
  EXPECT_EQ(record.budgets.at(0).assessment, Verdict::pass);
  EXPECT_EQ(record.verdict, Verdict::inconclusive);
  EXPECT_TRUE(is_limited_by(record, "gain_without_baseline"));
}

TEST(Claims, AGainInTheBaselinesStallsIsNeitherShownNorRuledOut) {
  Simulation simulation(Timing::process);
  simulation.observations.plan.min_speedup = 0.1;
  simulation.observations.plan.pairs = 60;
  simulation.factor = [count = 0](const SimulatedTurn& turn) mutable {
    return turn.arm == Arm::reference && ++count % 10 == 0 ? 4.0 : 1.0;
  };
  const Record record = simulation.run();
  EXPECT_EQ(record.verdict, Verdict::inconclusive);
  EXPECT_TRUE(is_limited_by(record, "gain_only_in_totals"));
}

TEST(Claims, StoredFractionsOutOfRangeAreRefused) {
  SimulatedClaim simulation({Trap::none, 0.9, 0.5}, 1);
  simulation.run();
  for (const double fraction : {-0.5, 0.0, 1.0}) {
    simulation.observations.plan.min_speedup = fraction;
    EXPECT_THROW(make_record(simulation.observations, kNewestEdition, {}), Error);
  }
}

// An ordinary gate of commands whose times scatter by 3%.
Record gate_commands(double ratio, const std::function<void(Plan&)>& amend, std::uint64_t seed = 1) {
  SimulatedClaim simulation({Trap::none, 0.9, ratio}, seed);
  Plan& plan = simulation.observations.plan;
  plan.min_speedup.reset();
  amend(plan);
  return simulation.run(plan.time_s ? std::optional(Seconds(*plan.time_s)) : std::nullopt);
}

TEST(Precision, IsReachedWhateverTheVerdictAndEvenAfterTheUsualTime) {
  for (const double ratio : {0.75, 1.0, 1.2}) {
    const Record record = gate_commands(ratio, [](Plan& plan) { plan.precision = 0.01; });
    const Ratio& found = *record.comparison->ratio;
    EXPECT_LE(*found.high / found.estimate, 1.01);
    EXPECT_GE(*found.low / found.estimate, 0.99);
    EXPECT_GT(*record.comparison->reached_precision, 0.009) << "it went on for too long";
    EXPECT_GT(record.comparison->duration_s, kUsualTime.count());
    EXPECT_EQ(record.verdict, ratio > 1 ? Verdict::regression : Verdict::pass);
    EXPECT_FALSE(is_limited_by(record, "imprecise"));
  }
}

TEST(Precision, ThatTimeCutsShortIsSaidAndChangesNoVerdict) {
  const Record record = gate_commands(0.75, [](Plan& plan) {
    plan.precision = 0.005;
    plan.time_s = 4;
  });
  EXPECT_EQ(record.verdict, Verdict::pass);
  EXPECT_NEAR(record.comparison->duration_s, 4, 0.2);
  EXPECT_THAT(case_text(record, Detail::screen, {}), HasSubstr("time ran out before the 0.5%"));
  EXPECT_TRUE(is_limited_by(record, "imprecise"));
}

TEST(Precision, ThatIsOutOfReachIsGivenUpEarly) {
  const Record record = gate_commands(0.75, [](Plan& plan) { plan.precision = 1e-5; });
  EXPECT_LT(record.comparison->duration_s, 35);
  EXPECT_TRUE(is_limited_by(record, "imprecise"));
}

TEST(Precision, OfARunIsThatOfItsMedian) {
  Simulation simulation(Timing::process, false);
  simulation.noise = 0.02;
  simulation.observations.plan.profile = ProfileKind::none;
  simulation.observations.plan.precision = 0.004;
  const Record record = simulation.run();
  EXPECT_LE(record.paired_execution->reached_precision.value(), 0.004);
  EXPECT_NEAR(record.main_arm()->per_call->median_ns, simulation.call_ns, simulation.call_ns * 0.004);
}

TEST(Gains, AreMeasuredCloselyInTheTimeThatWasAskedFor) {
  const Record quick = gate_commands(0.75, [](Plan&) {});
  EXPECT_LT(quick.comparison->duration_s, 3.2);
  EXPECT_NEAR(gate_commands(0.75, [](Plan& plan) { plan.time_s = 10; }).comparison->duration_s, 10, 0.2);
}

TEST(Gains, DoNotUseUpATimeThatIsOnlyALimit) {
  const auto allow_long = [](Plan& plan) { plan.time_s = 500; };
  EXPECT_NEAR(gate_commands(0.75, allow_long).comparison->duration_s, 30, 0.2);
  const Experiment large = *gate_commands(0.2, allow_long).comparison;
  EXPECT_LT(large.duration_s, 25);
  EXPECT_LE(*large.ratio->high - *large.ratio->low, 0.01);
}

TEST(ClaimRates, UnchangedCodeIsNotHeldUpByTheTimeThatItMayTake) {
  double usual_s = 0;
  double timed_s = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    usual_s += gate_commands(
                   1, [](Plan&) {}, seed)
                   .comparison->duration_s;
    const Record timed = gate_commands(
        1, [](Plan& plan) { plan.time_s = 60; }, seed);
    timed_s += timed.comparison->duration_s;
    EXPECT_FALSE(gain_of(timed));
  }
  EXPECT_LT(timed_s, 1.1 * usual_s);
}

TEST(Gains, HeadACaseOnlyIfItPassed) {
  const Record gain = gate_commands(0.5, [](Plan&) {});
  EXPECT_EQ(gain.verdict, Verdict::pass);
  EXPECT_THAT(case_text(gain, Detail::screen, {}), StartsWith("faster "));
  EXPECT_THAT(case_text(gain, Detail::screen, {}), testing::ContainsRegex("(1[.]9|2[.]0). times as fast"));
  EXPECT_THAT(case_text(gate_printed(1000, 500), Detail::screen, {}), StartsWith("better "));
  EXPECT_THAT(case_text(gate_commands(1, [](Plan&) {}), Detail::screen, {}), StartsWith("pass "));
  const Record over_budget =
      gate_commands(0.5, [](Plan& plan) { plan.parse_gates({.budgets = {"median<1ms"}}); });
  EXPECT_THAT(case_text(over_budget, Detail::screen, {}), StartsWith("regression "));
}

Record gate_callable_in_suite(std::int64_t suite_size, std::optional<std::int64_t> pairs) {
  Simulation simulation(Timing::turns);
  simulation.observations.identity.suite_size = suite_size;
  simulation.observations.plan.pairs = pairs;
  simulation.slow_candidate_by(0.9);
  return simulation.run();
}

// Each pair at most doubles the evidence, so 13 can pass a case at 1%, but show nothing at 1% in 1,000.
TEST(Gains, HaveToHoldAmongAllCasesOfTheSuite) {
  EXPECT_TRUE(gain_of(gate_callable_in_suite(1, 13)));
  const Record among_many = gate_callable_in_suite(1000, 13);
  EXPECT_EQ(among_many.verdict, Verdict::pass);
  EXPECT_FALSE(gain_of(among_many));
  EXPECT_TRUE(gain_of(gate_callable_in_suite(1000, std::nullopt)));
}

TEST(Gains, AreListedThoughALargeSuiteIsCutShort) {
  std::vector<Record> records(30, gate_commands(1, [](Plan&) {}));
  records.push_back(gate_commands(0.5, [](Plan&) {}));
  records.back().workload.name = "halved";
  std::vector<SuiteCase> rows;
  SuiteSummary summary;
  for (const Record& record : records) {
    rows.push_back(suite_case_of(record, ""));
    summary.views.push_back(view_of(record));
    summary.records.push_back(&record);
  }
  const std::string text = suite_text(make_suite({}, rows), summary, Detail::screen, {});
  EXPECT_THAT(text, StartsWith("pass        suite of 31 cases: 1 faster, 30 pass"));
  EXPECT_THAT(text, testing::ContainsRegex("30 more passed[^\n]*\n  faster [^\n]* halved"));
}

}  // namespace
}  // namespace assay
