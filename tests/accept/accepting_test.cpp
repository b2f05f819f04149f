#include <gmock/gmock.h>

#include "evidence/base/error.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/record/acceptances.hpp"
#include "evidence/report/history_report.hpp"
#include "evidence/report/review_view.hpp"
#include "evidence/studies/history/make_history.hpp"
#include "harness/workflow/accept/weaker_settings.hpp"
#include "tests/record/simulation.hpp"

namespace assay {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Cause = UnusedAcceptance::Cause;

// Of commit `number` against the one before.
Record gated(
    double ratio, std::optional<double> accepted, int number = 1,
    const std::function<void(Simulation&)>& amend = [](Simulation&) {}) {
  Simulation gate(Timing::process);
  gate.stores_files = false;
  gate.noise_seed = number;
  gate.slow_candidate_by(ratio);
  gate.observations.identity.source_commit = std::to_string(number);
  gate.observations.identity.baseline_commit = std::to_string(number - 1);
  if (accepted)
    gate.observations.plan.acceptance = {"sim*", accepted, "it checks more", std::to_string(number)};
  amend(gate);
  return gate.run();
}

TEST(Acceptance, RaisesTheToleranceToItsSizeAndNoFurther) {
  const Record record = gated(1.12, 0.15);
  EXPECT_EQ(record.verdict, Verdict::pass);
  EXPECT_EQ(record.comparison->max_slowdown, 0.15);
  EXPECT_EQ(record.accepted, (AcceptedCase{{"sim*", 0.15, "it checks more", "1"}, "simulated", 0.02}));
  EXPECT_THAT(record.conclusion, HasSubstr("The commit 1 raised the tolerance from 2%"));
  EXPECT_EQ(gated(1.18, 0.15).verdict, Verdict::regression);
}

TEST(Acceptance, LiftsNoBudgetAndSoIsNotSuggested) {
  const auto with_budget = [](Simulation& gate) {
    gate.observations.plan.parse_gates({.budgets = {"median<52ms"}});
  };
  EXPECT_EQ(gated(1.12, 0.5, 1, with_budget).verdict, Verdict::regression);
  EXPECT_EQ(limit_to_pass(gated(1.12, std::nullopt, 1, with_budget)), std::nullopt);
}

TEST(Acceptance, TheLargestHoldsAndNoneLowersAToleranceOrReplacesAClaim) {
  const std::vector<Acceptance> all{{"a", 0.3, "first"}, {"*", 0.1, "second"}, {"*", std::nullopt, "gone"}};
  EXPECT_EQ(acceptance_for("a", {}, all), all[0]);
  EXPECT_EQ(acceptance_for("ab", {}, all), all[1]);
  EXPECT_EQ(acceptance_for("ab", {.max_slowdown = 0.2}, all), std::nullopt);
  EXPECT_EQ(acceptance_for("a", {.min_speedup = 0.1}, all), std::nullopt);
}

TEST(Acceptance, ObservationsCannotHoldOneThatIsNotTheirs) {
  EXPECT_THROW(gated(1, 0.01), Error);
  EXPECT_THROW(gated(1, 0.15, 1, [](Simulation& gate) { gate.observations.workload.name = "other"; }), Error);
}

TEST(Acceptance, ANameWithAStarMeansThatCaseAlone) {
  std::vector<Acceptance> all{{"sort<int*>", 0.1, "x"}, {"sort*", 0.1, "x"}};
  prefer_exact_names({"sort<int*>", "sort<int, 8>"}, all);
  EXPECT_EQ(acceptance_for("sort<int*>", {}, {all[0]}), all[0]);
  EXPECT_EQ(acceptance_for("sort<int, 8>", {}, {all[0]}), std::nullopt);
  EXPECT_EQ(all[1].pattern, "sort*");
}

TEST(Suggestion, PassesWhenTheChangeIsMeasuredAgainAndIsNotMuchMore) {
  int seed = 0;
  for (const double ratio : {1.06, 1.15, 1.6, 4.0}) {
    for (const double noise : {0.005, 0.03, 0.03}) {
      const auto noisy = [&](Simulation& gate) { gate.noise = noise; };
      const auto limit = limit_to_pass(gated(ratio, std::nullopt, ++seed, noisy));
      ASSERT_TRUE(limit) << ratio;
      EXPECT_EQ(gated(ratio, limit, ++seed, noisy).verdict, Verdict::pass) << ratio << " within " << *limit;
      EXPECT_LT(*limit, 1.5 * (ratio - 1) + 0.1) << ratio;
    }
  }
  EXPECT_EQ(limit_to_pass(gated(1.01, std::nullopt)), std::nullopt);
}

Suite settled(std::vector<std::string> removed, std::vector<Acceptance> acceptances) {
  SuiteListing listing{.removed = std::move(removed),
                       .review = Review{Review::Trailers::read, std::move(acceptances)}};
  const std::vector<SuiteCase> rows{
      {.name = "bench/kept/8", .verdict = Verdict::pass, .way_to_accept = WayToAccept::trailer}};
  settle_review(rows, listing);
  return make_suite(listing, rows);
}

TEST(Removal, PassesOnlyIfEveryRemovedCaseIsAcceptedAsRemoved) {
  EXPECT_EQ(settled({"a", "b"}, {{"?", std::nullopt, "x"}}).verdict, Verdict::pass);
  const Suite suite = settled({"a", "b c"}, {{"a", std::nullopt, "x"}, {"b c", 0.5, "x"}});
  EXPECT_EQ(suite.verdict, Verdict::inconclusive);
  EXPECT_THAT(review_view_of(suite, 9).lines_to_paste,
              ElementsAre(R"(Assay-Accept: "b c" removed the removal is intended)"));
}

TEST(Review, SaysWhyAnAcceptanceDidNothing) {
  const std::vector<Acceptance> all{
      {"kept", 0.1, "x"}, {"bench/*", std::nullopt, "x"}, {"bench/*", 0.01, "x"}};
  const Suite suite = settled({}, all);
  EXPECT_THAT(suite.review->unused, ElementsAre(UnusedAcceptance{all[0], Cause::no_case},
                                                UnusedAcceptance{all[1], Cause::no_removed_case},
                                                UnusedAcceptance{all[2], Cause::raises_nothing}));
  EXPECT_THAT(review_view_of(suite, 9).topics.at(0).notes.at(0).text, HasSubstr("Did you mean */kept/*?"));
}

History history_of_gates(const std::vector<std::pair<double, std::optional<double>>>& steps) {
  Measurements measurements;
  for (const auto& [ratio, accepted] : steps) {
    const int number = static_cast<int>(measurements.read.size()) + 1;
    measurements.read.push_back(measurement_of(gated(ratio, accepted, number), "record.json"));
    measurements.read.back().observations_sha256 = std::to_string(number);
  }
  return make_history(measurements, {});
}

TEST(History, AnAcceptedStepIsNoDriftAndRaisesNoLaterTolerance) {
  const History steady = history_of_gates({{1, {}}, {1.12, 0.15}, {1, {}}});
  EXPECT_THAT(steady.workloads.at(0).drifts, IsEmpty());
  EXPECT_NEAR(steady.workloads[0].points.back().total->estimate, 1.12, 0.01);
  EXPECT_THAT(history_text(steady, {}), HasSubstr("up to 15%, by commit 2: it checks more"));

  const History drifting = history_of_gates(
      {{1.012, {}}, {1.012, {}}, {1.3, 0.4}, {1.012, {}}, {1.012, {}}, {1.012, {}}, {1.3, 0.4}});
  const Drift& drift = drifting.workloads.at(0).drifts.at(0);
  EXPECT_EQ(std::tuple(drift.steps, drift.caught_steps, drift.accepted_steps),
            std::tuple(5, 0, std::optional(1)));
  EXPECT_EQ(drifting.workloads[0].max_slowdown, 0.02);
}

TEST(History, MarksAWorkloadWhoseLastVerdictIsARegression) {
  const History history = history_of_gates({{1, {}}, {1.2, {}}});
  EXPECT_EQ(history.regressed_workloads(), 1);
  EXPECT_THAT(history_text(history, {}), HasSubstr("\n  regression  "));
  EXPECT_EQ(history_of_gates({{1.2, {}}, {1, {}}}).regressed_workloads(), 0);
}

// Each option is written with `=`, as in "--max-slowdown=5% --only-affected=".
std::vector<std::string> weakenings(const std::string& before, const std::string& now) {
  const auto options = [](const std::string& line) {
    WrittenOptions written;
    for (const std::string& word : split_shell_words(line))
      written[word.substr(0, word.find('='))].push_back(word.substr(word.find('=') + 1));
    return written;
  };
  std::vector<std::string> found;
  for (const WeakenedGate& gate : weaker_settings("a", options(before), options(now)))
    found.push_back(
        fmt::format("{} {} {}", gate.keyword.value(), gate.before.value_or("-"), gate.after.value_or("-")));
  return found;
}

TEST(Registration, WhatWeakensItsGateIsFoundAndTheReverseIsNot) {
  for (const auto& [before, now, found] : std::vector<std::array<std::string, 3>>{
           {"", "--max-slowdown=10%", "MAX_SLOWDOWN 2% 10%"},
           {"--max-slowdown=1%", "", "MAX_SLOWDOWN 1% 2%"},
           {"--min-speedup=10%", "", "MIN_SPEEDUP 10% -"},
           {"--min-speedup=10%", "--min-speedup=9%", "MIN_SPEEDUP 10% 9%"},
           {"--precision=1%", "", "PRECISION 1% -"},
           {"'--budget=median<900us'", "'--budget=p50<1ms'", "BUDGET median<900us p50<1ms"},
           {"'--budget=max<1ms'", "'--budget=max<=1ms'", "BUDGET max<1ms max<=1ms"},
           {"'--budget=counter:n>9'", "'--budget=counter:n>8'", "BUDGET counter:n>9 counter:n>8"},
           {"'--budget=p99<1ms' '--budget=peak_rss<1GB'", "'--budget=p99<1ms'", "BUDGET peak_rss<1GB -"},
           {"--on-inconclusive=FAIL", "", "ON_INCONCLUSIVE FAIL AUTO"},
           {"", "--on-inconclusive=SKIP", "ON_INCONCLUSIVE AUTO SKIP"},
           {"--time=1m", "", "TIME 1m 10s"},
           {"", "--pairs=3", "PAIRS - 3"},
           {"--layouts=as-built", "", "LAYOUTS as-built matched"},
           {"--require-same-output=", "", "REQUIRE_SAME_OUTPUT  -"},
           {"", "--only-affected=", "ONLY_AFFECTED - "},
           {"", "--harness=src", "HARNESS - src"}}) {
    EXPECT_THAT(weakenings(before, now), ElementsAre(found));
    EXPECT_THAT(weakenings(now, before), IsEmpty()) << found;
  }
}

TEST(Registration, AnotherMetricDirectionOrBudgetedCommandIsFound) {
  EXPECT_THAT(weakenings("", "--metric=peak_rss"), ElementsAre("METRIC wall_time peak_rss"));
  EXPECT_THAT(weakenings("", "--higher-is-better="), ElementsAre("HIGHER_IS_BETTER - "));
  EXPECT_THAT(weakenings("'--budget=max<1s' --command=big", "'--budget=max<1000ms' --command=small"),
              ElementsAre("COMMAND big small"));
  EXPECT_THAT(weakenings("--command=big --max-slowdown=2.0%", "--command=small --lower-is-better="),
              IsEmpty());
}

}  // namespace
}  // namespace assay
