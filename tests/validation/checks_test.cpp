// Each check holds on findings that are right by construction, and fails once they are made wrong.

#include "evidence/studies/validation/checks.hpp"

#include <gmock/gmock.h>

#include "evidence/studies/validation/simulation.hpp"
#include "evidence/studies/validation/validation_text.hpp"

namespace assay {
namespace {

using enum CheckKind;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr auto kPass = CheckOutcome::pass;
constexpr auto kFail = CheckOutcome::fail;
constexpr auto kInconclusive = CheckOutcome::inconclusive;
constexpr auto kNotRun = CheckOutcome::not_run;

Estimate around(double value, double half_width) { return {value, value - half_width, value + half_width}; }

VariantFindings exact_variant(const char* name, double saved_percent) {
  VariantFindings variant{{name}, "a.cpp:7"};
  variant.measured = {
      .saved_percent = around(saved_percent, 1), .speedup_percent = 50, .time_share_percent = 40};
  variant.target = {.share_percent = 40, .predicted_percent = around(saved_percent, 1)};
  return variant;
}

class Checks : public testing::Test {
 protected:
  Checks() {
    workload.variants = {exact_variant("best", 20), exact_variant("good", 12), exact_variant("fair", 8),
                         exact_variant("idle", 0)};
    best().calls_library = true;
    idle().decoy = true;
    workload.overhead_percent = around(1, 1);
  }

  VariantFindings& best() { return workload.variants.front(); }
  VariantFindings& idle() { return workload.variants.back(); }

  // The first of that kind is about `best`, or about `idle` for a decoy.
  Check first(CheckKind kind, bool quick = false) const {
    for (const Check& check : check_workload(workload, quick)) {
      if (check.check == kind) return check;
    }
    throw std::logic_error("there is no such check");
  }

  Validation concluded() const {
    Validation validation{.workloads = {workload}};
    conclude_validation(validation);
    return validation;
  }

  WorkloadFindings workload{"made-up"};
};

TEST_F(Checks, ExactPredictionsPassEverything) {
  const Validation validation = concluded();
  std::vector<CheckKind> kinds;
  for (const Check& check : validation.checks) kinds.push_back(check.check);
  EXPECT_THAT(kinds, ElementsAre(prediction, prediction, prediction, prediction, actionability, decoy,
                                 overhead, library_attribution));
  EXPECT_EQ(validation.outcome, kPass);
  EXPECT_EQ(exit_code_of(validation.outcome), 0);
}

TEST_F(Checks, APredictionMayBeFivePointsOffEitherWay) {
  for (const auto& [predicted, outcome] : std::map<double, CheckOutcome>{
           {13, kFail}, {15, kPass}, {25, kPass}, {25.5, kInconclusive}, {27, kFail}}) {
    best().target->predicted_percent = around(predicted, 1);
    EXPECT_EQ(first(prediction).outcome, outcome) << predicted;
    EXPECT_EQ(first(prediction).value, std::abs(predicted - 20));
  }
  EXPECT_EQ(exit_code_of(concluded().outcome), 1);
  EXPECT_THAT(validation_text(concluded(), false),
              testing::ContainsRegex("fail +made-up/best .*predicted 27.0%"));
}

TEST_F(Checks, AWaitMayBeTenPointsOff) {
  best().kind = TargetKind::wait;
  best().target->predicted_percent = around(29, 1);
  EXPECT_EQ(first(prediction).outcome, kPass);
  best().target->predicted_percent = around(32, 1);
  EXPECT_EQ(first(prediction).outcome, kFail);
}

TEST_F(Checks, AWideIntervalExcusesAQuickProfileButNotAFullOneAndNeverPasses) {
  best().target->predicted_percent = around(30, 20);
  EXPECT_EQ(first(prediction).outcome, kFail);
  EXPECT_EQ(first(prediction, true).outcome, kInconclusive);
}

TEST_F(Checks, StolenTimeExcusesOnlyWhatTheIntervalExplainsAndNeverPasses) {
  workload.profile_limitations = {"stolen_time"};
  best().target->predicted_percent = around(30, 20);
  EXPECT_EQ(first(prediction).outcome, kInconclusive);
  best().target->predicted_percent = around(30, 1);
  EXPECT_EQ(first(prediction).outcome, kFail);
}

TEST_F(Checks, AVagueTruthConfirmsNothing) {
  for (const Estimate& truth : {around(20, 6), Estimate{20}}) {
    best().measured->saved_percent = truth;
    EXPECT_EQ(first(prediction).outcome, kInconclusive);
    EXPECT_EQ(first(actionability).outcome, kInconclusive);
    EXPECT_EQ(exit_code_of(concluded().outcome), 4);
  }
}

TEST_F(Checks, OneSwapAmongFourFailsThoughEachPredictionIsClose) {
  std::swap(workload.variants[1].target, workload.variants[2].target);
  EXPECT_NEAR(*first(actionability).value, 4.0 / 6, 1e-12);
  EXPECT_EQ(first(actionability).outcome, kFail);
  for (const Check& check : concluded().checks)
    EXPECT_EQ(check.outcome == kPass, check.check != actionability);
}

TEST_F(Checks, ASwapOfGainsThatWereNotToldApartIsNoFailure) {
  workload.variants[2].measured->saved_percent = around(12.5, 1);
  EXPECT_EQ(first(actionability).outcome, kInconclusive);
}

TEST_F(Checks, FlatCurvesRankNothing) {
  for (auto& variant : workload.variants) variant.target->predicted_percent = around(0, 1);
  EXPECT_EQ(first(actionability).outcome, kFail);
}

TEST_F(Checks, ThreeVariantsAreNotRanked) {
  workload.variants.pop_back();
  EXPECT_THROW(first(actionability), std::logic_error);
}

TEST_F(Checks, ADecoyMustBeHotAndWithoutEffect) {
  for (const double predicted : {-3.0, 3.0}) {
    idle().target->predicted_percent = around(predicted, 1);
    EXPECT_EQ(first(decoy).outcome, kFail);
  }
  idle().target->predicted_percent = around(2.9, 1);
  EXPECT_EQ(first(decoy).outcome, kPass);
  idle().target->share_percent = 9;
  EXPECT_EQ(first(decoy).outcome, kFail);
  EXPECT_THAT(first(decoy).finding, HasSubstr("not hot"));
}

TEST_F(Checks, ADecoyThatReallyHelpsIsNone) {
  idle().measured->saved_percent = around(10, 1);
  EXPECT_EQ(first(decoy).outcome, kInconclusive);
}

TEST_F(Checks, OverheadIsAtMostThreePercent) {
  const auto outcome_with = [&](const Estimate& cost) {
    workload.overhead_percent = cost;
    return first(overhead).outcome;
  };
  EXPECT_EQ(outcome_with(around(3, 1)), kPass);
  EXPECT_EQ(outcome_with(around(3.5, 1)), kInconclusive);
  EXPECT_EQ(outcome_with(around(4.5, 1)), kFail);
  EXPECT_EQ(outcome_with(around(1, 8)), kInconclusive);
  EXPECT_EQ(outcome_with({1}), kInconclusive);
}

TEST_F(Checks, LibraryTimeMustBeOnItsOwnCallingLine) {
  for (const double share : {1.0, 34.0, 46.0}) {
    best().target->share_percent = share;
    EXPECT_EQ(first(library_attribution).outcome, kFail);
  }
}

TEST_F(Checks, AProfileWithoutTheTargetOrItsCurveFails) {
  best().target->predicted_percent.reset();
  EXPECT_EQ(first(prediction).outcome, kFail);
  best().target.reset();
  for (const CheckKind kind : {prediction, actionability, library_attribution}) {
    EXPECT_EQ(first(kind).outcome, kFail);
    EXPECT_THAT(first(kind).finding, HasSubstr("no function at a.cpp:7"));
  }
}

TEST_F(Checks, WhatCouldNotRunIsNoPass) {
  best().measured.reset();
  best().problem = "it crashed";
  EXPECT_EQ(first(prediction).finding, "it crashed");
  EXPECT_EQ(first(actionability).outcome, kNotRun);

  workload.profile_problem = "no probe";
  workload.overhead_percent.reset();
  EXPECT_THAT(concluded().checks, Each(testing::Field(&Check::outcome, kNotRun)));
  EXPECT_EQ(exit_code_of(concluded().outcome), 3);

  Validation empty;
  conclude_validation(empty);
  EXPECT_EQ(empty.outcome, kNotRun);
}

TEST(KendallTau, CountsPairsAndAllowsForTies) {
  EXPECT_EQ(kendall_tau({1, 2, 3, 4}, {10, 20, 30, 40}), 1);
  EXPECT_EQ(kendall_tau({1, 2, 3, 4}, {4, 3, 2, 1}), -1);
  // Of six pairs five agree, and one is tied in the first list.
  EXPECT_NEAR(*kendall_tau({1, 1, 2, 3}, {1, 2, 3, 4}), 5 / std::sqrt(5.0 * 6), 1e-12);
  EXPECT_EQ(kendall_tau({1, 1, 1}, {1, 2, 3}), std::nullopt);
}

// The outcomes of the coverage checks and then of the monotone fits, with each point spoilt by `spoil`.
std::pair<std::vector<CheckOutcome>, CheckOutcome> statistics_with(void (*spoil)(CurvePoint&)) {
  const auto summarise = [&](const CausalProfile& profile) {
    CausalSummary summary = summarise_causal(profile);
    for (CurvePoint& point : summary.targets.at(0).curve) spoil(point);
    return summary;
  };
  const std::vector<Check> checks = check_statistics(summarise, 400);
  std::vector<CheckOutcome> coverage;
  for (std::size_t i = 0; i + 1 < checks.size(); ++i) coverage.push_back(checks[i].outcome);
  EXPECT_GE(coverage.size(), 4U);
  return {coverage, checks.back().outcome};
}

TEST(StatisticsCheck, PassesTheRealIntervalsAndFits) {
  EXPECT_THAT(statistics_with([](CurvePoint&) {}), testing::Pair(Each(kPass), kPass));
}

TEST(StatisticsCheck, FailsNarrowOrMissingIntervals) {
  const auto narrow = [](CurvePoint& point) {
    point.low = std::lerp(point.time_saved_percent, *point.low, 0.6);
    point.high = std::lerp(point.time_saved_percent, *point.high, 0.6);
  };
  EXPECT_THAT(statistics_with(narrow), testing::Pair(Each(kFail), kPass));
  EXPECT_THAT(statistics_with([](CurvePoint& point) { point.low.reset(); }),
              testing::Pair(Each(kFail), kPass));
}

TEST(StatisticsCheck, FailsFitsThatFallOrIgnoreThePoints) {
  EXPECT_EQ(
      statistics_with([](CurvePoint& point) { point.fitted_percent = point.time_saved_percent; }).second,
      kFail);
  EXPECT_EQ(statistics_with([](CurvePoint& point) { point.fitted_percent = 0; }).second, kFail);
}

}  // namespace
}  // namespace assay
