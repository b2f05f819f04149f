#include "evidence/studies/validation/findings.hpp"

#include <gmock/gmock.h>

namespace assay {
namespace {

TimelineSummary timeline_with(double parse_ns, double run_ns) {
  TimelineSummary timeline;
  timeline.series = {{.name = "run", .n = 1, .total_ns = run_ns, .mean_ns = run_ns},
                     {.name = "parse", .n = 10, .total_ns = parse_ns, .mean_ns = parse_ns / 10}};
  return timeline;
}

// `parse` has 40% of the time, and its variant takes 60% off that.
class Findings : public testing::Test {
 protected:
  Findings() {
    workload.variants = {{"parse"}};
    workload.line_of_variant["parse"] = "a.cpp:7";

    comparison().comparison.emplace().ratio = Ratio{{0.76, 0.75, 0.78}};
    comparison().baseline().timeline = timeline_with(400, 1000);
    comparison().main().timeline = timeline_with(160, 760);

    CausalTarget parse{{"app::parse", "src/a.cpp:7"}};
    parse.share_percent = 41;
    parse.curve = {{50, 20, 19, 21}, {100, 45, 40, 50}};
    CausalTarget namesake{{"app::reparse", "src/data.cpp:7"}};
    records.profile.record.emplace().causal = {.experiments = 9, .samples = 9, .targets = {namesake, parse}};

    records.overhead.record = records.profile.record;
    records.overhead.record->paired_execution.emplace().ratio = Ratio{{1.02, 1.01, 1.04}};
  }

  Record& comparison() {
    auto& record = records.of_variant["parse"].record;
    return record ? *record : record.emplace();
  }
  WorkloadFindings found() const { return findings_of(workload, records); }

  TruthWorkload workload;
  TruthRecords records;
};

TEST_F(Findings, TheCurveIsReadAtTheSpeedUpThatWasMeasured) {
  const VariantFindings parse = found().variants.at(0);
  EXPECT_NEAR(parse.measured->speedup_percent, 60, 1e-9);
  EXPECT_NEAR(parse.measured->time_share_percent, 40, 1e-9);
  EXPECT_NEAR(parse.measured->saved_percent.estimate, 24, 1e-9);
  EXPECT_NEAR(*parse.measured->saved_percent.low, 22, 1e-9);
  EXPECT_NEAR(*parse.measured->saved_percent.high, 25, 1e-9);
  EXPECT_NEAR(parse.target->predicted_percent->estimate, 25, 1e-9);
  EXPECT_NEAR(*parse.target->amdahl_percent, 24.6, 1e-9);
  EXPECT_NEAR(*found().overhead_percent->high, 4, 1e-9);
}

TEST_F(Findings, ALineIsFoundByItsKindFileAndNumber) {
  workload.variants[0].kind = TargetKind::line;
  EXPECT_FALSE(found().variants[0].target);
  for (CausalTarget& target : records.profile.record->causal->targets) target.kind = TargetKind::line;
  EXPECT_EQ(found().variants[0].target->share_percent, 41);
  workload.line_of_variant["parse"] = "a.cpp:8";
  EXPECT_FALSE(found().variants[0].target);
}

TEST_F(Findings, AProbeThatDidNothingHasNoOverheadAndNoProfile) {
  records.overhead.record->causal->samples = 0;
  records.profile.record->causal->experiments = 0;
  EXPECT_FALSE(found().overhead_percent);
  EXPECT_EQ(found().profile_problem, "no causal experiment ran");
}

TEST_F(Findings, AComparisonThatLacksTheZoneOrFailedGivesNoTruth) {
  comparison().main().timeline->series.pop_back();
  EXPECT_THAT(found().variants[0].problem, testing::Optional(testing::HasSubstr("zone parse")));
  comparison().failure = Failure{FailureKind::output, "It printed something else."};
  EXPECT_EQ(found().variants[0].problem, "It printed something else.");
  EXPECT_FALSE(found().variants[0].measured);
}

TEST(PredictedAt, FollowsAFallingCurveAndDoesNotExtrapolate) {
  const Curve curve{{.speedup_percent = 50, .time_saved_percent = -10}};
  EXPECT_EQ(predicted_at(curve, 25)->estimate, -5);
  EXPECT_FALSE(predicted_at(curve, 25)->low);
  EXPECT_FALSE(predicted_at(curve, 51));
}

}  // namespace
}  // namespace assay
