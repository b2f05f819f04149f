#include <gmock/gmock.h>

#include <cmath>

#include "evidence/archive/audit.hpp"
#include "evidence/base/error.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/temporary_folder.hpp"
#include "evidence/base/text.hpp"
#include "evidence/studies/history/make_history.hpp"

namespace assay {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Names = std::vector<std::string>;

// The commit `number` edits `decode` and `spare`. The `reaching` cases run the first.
Survey survey_of(const Names& idle, const Names& reaching = {}, int number = 1) {
  Survey survey{.run_id = fmt::format("run{}", number), .started_at = fmt::format("2026-01-{:02}", number)};
  survey.source.source_commit = std::to_string(number);
  survey.source.baseline_commit = std::to_string(number - 1);
  survey.images = {{"${BUILD}/bench", "old", "new", 10}};
  survey.changed = {{"decode"}, {"spare"}};
  survey.edited = {{"decode", "codec.c", 3, {0}}, {"spare", "codec.c", 9, {1}}};
  for (const auto& name : idle) survey.cases.push_back({name, ReachBasis::run, {0}, 4, 0});
  for (const auto& name : reaching) survey.cases.push_back({name, ReachBasis::run, {0}, 4, 0, {0}});
  survey.gates.resize(survey.cases.size(), {.max_slowdown = 0.02});
  return survey;
}

Suite suite_of(const ReachLog& log, SuiteListing listing = {}, const std::vector<SuiteCase>& rows = {}) {
  listing.run_id = log.surveys.at(0).run_id;
  add_reach(log, sha256(reach_file_of(log)), rows, listing);
  return make_suite(listing, rows);
}

Names names_in(const auto& rows) {
  Names names;
  for (const auto& row : rows) names.push_back(row.name);
  return names;
}

TEST(Unaffected, CasesPassAndHideNoOtherVerdict) {
  const ReachLog log{.surveys = {survey_of({"a"}, {"b"})}};
  EXPECT_EQ(suite_of({.surveys = {survey_of({"a"})}}).verdict, Verdict::pass);
  EXPECT_EQ(suite_of(log, {}, {{"b", Verdict::measured}}).verdict, Verdict::pass);
  for (const Verdict verdict : {Verdict::inconclusive, Verdict::regression, Verdict::failed})
    EXPECT_EQ(suite_of(log, {}, {{"b", verdict}}).verdict, verdict);
  EXPECT_EQ(suite_of(log, {.unmeasured = {"b"}}).verdict, Verdict::inconclusive);
  EXPECT_EQ(suite_of(log, {.removed = {"c"}}).verdict, Verdict::inconclusive);
}

TEST(Unaffected, OnlyIfEverySurveyOfTheNameSaysSoAndItWasNotTried) {
  const ReachLog log{.surveys = {survey_of({"a", "b", "c", "d", "e"}, {"a"}), survey_of({}, {"b"})}};
  const Suite suite = suite_of(log, {.unmeasured = {"c"}}, {{"d", Verdict::regression}});
  EXPECT_THAT(names_in(*suite.unaffected), ElementsAre("e"));
}

TEST(UnrunEdits, AreThoseThatNoSurveyRunsAndCountTheCasesThatNoneHas) {
  const ReachLog log{.surveys = {survey_of({"a"}), survey_of({}, {"b"})}};
  EXPECT_THAT(names_in(unrun_edits_of({log.surveys[0]})), ElementsAre("decode", "spare"));
  const Suite suite = suite_of(log, {.skipped = {"b", "filtered"}}, {{"not asked", Verdict::pass}});
  EXPECT_THAT(names_in(suite.reach->unrun_edits), ElementsAre("spare"));
  EXPECT_EQ(suite.reach->untraced, 2);
}

TEST(SuiteSize, NoWayToSplitAndSelectExceedsTheChanceOfAFalseAlarm) {
  constexpr int kCases = 12;
  EXPECT_EQ(suite_size_of_affected(200, 200, 5), 5);
  for (int share = 1; share < kCases; ++share) {
    for (int here = 0; here <= share; ++here) {
      for (int there = 0; there <= kCases - share; ++there) {
        const double spent = 1.0 * here / suite_size_of_affected(kCases, share, here) +
                             1.0 * there / suite_size_of_affected(kCases, kCases - share, there);
        EXPECT_LE(spent, 1 + 1e-12) << share << " " << here << " " << there;
      }
    }
  }
}

TEST(ReachFile, ANameThatEveryCaseWouldRepeatIsBounded) {
  ReachLog log{.surveys = {survey_of({"a"})}};
  log.surveys[0].changed[0].name = std::string(100'000, 'x');
  EXPECT_THROW(parse_reach_log(reach_file_of(log)), Error);
  shorten_names(log.surveys[0]);
  EXPECT_THAT(parse_reach_log(reach_file_of(log)).surveys[0].changed[0].name, testing::StartsWith("xxx"));
}

class StoredSuite : public testing::Test {
 protected:
  void store(const Suite& suite, const std::optional<ReachLog>& log) const {
    const fs::path folder = out_.path() / suite.run_id;
    fs::remove_all(folder);
    fs::create_directories(folder);
    write_file_atomically(folder / kSuiteFile, json::write(to_json(suite)));
    if (log) write_file_atomically(folder / kReachFile, reach_file_of(*log));
  }

  Audit audit(Scope scope = Scope::everything) const {
    return audit_collection(open_collection(out_.path()), scope);
  }

  std::string faults_of(const Suite& suite, const std::optional<ReachLog>& log) const {
    store(suite, log);
    return join(audit().suites.at(0).findings.disagreements, "\n");
  }

  TemporaryFolder out_;
  const ReachLog log_{.surveys = {survey_of({"a"}, {"b"})}};
  const Suite suite_ = suite_of(log_, {.unmeasured = {"b"}});
};

TEST_F(StoredSuite, VerifiesWithNoRecordAndItsDigestCoversTheFacts) {
  ReachLog log{.surveys = {survey_of({"a"})}};
  EXPECT_EQ(faults_of(suite_of(log), log), "");
  const std::string digest = audit().digest();
  log.surveys[0].changed[1].name = "other";
  EXPECT_EQ(faults_of(suite_of(log), log), "");
  EXPECT_NE(audit().digest(), digest);
}

TEST_F(StoredSuite, ACaseCannotBeMovedToUnaffectedOrDropped) {
  ASSERT_EQ(faults_of(suite_, log_), "");
  EXPECT_THAT(faults_of(suite_of(log_), log_), HasSubstr("the case b, which the suite leaves out"));
  Suite moved = suite_of(log_);
  moved.unaffected->emplace_back(moved.unaffected->front()).name = "b";
  EXPECT_THAT(faults_of(moved, log_), HasSubstr("unaffected"));
  moved.reach.reset();
  EXPECT_THAT(faults_of(moved, std::nullopt), HasSubstr("verdict"));
  EXPECT_THAT(faults_of(moved, log_), HasSubstr("the suite does not name it"));
}

TEST_F(StoredSuite, NeedsItsOwnFactsUnedited) {
  EXPECT_THAT(faults_of(suite_, std::nullopt), HasSubstr("reach.json: it is missing"));
  ReachLog edited = log_;
  edited.surveys[0].cases[1].reached.clear();
  EXPECT_THAT(faults_of(suite_, edited), HasSubstr("it has sha256"));

  const auto faults_with_new_hash = [&](const auto& edit) {
    ReachLog log = log_;
    edit(log.surveys[0]);
    Suite suite = suite_;
    suite.reach->sha256 = sha256(reach_file_of(log));
    return faults_of(suite, log);
  };
  EXPECT_THAT(faults_with_new_hash([](Survey& survey) { survey.run_id = "run2"; }), HasSubstr("another run"));
  EXPECT_THAT(faults_with_new_hash([](Survey& survey) { survey.source.source_commit = "7"; }),
              HasSubstr("source_commit"));
  EXPECT_THAT(faults_with_new_hash([](Survey& survey) { survey.cases[0].reached = {5}; }),
              HasSubstr("entry 5"));
  EXPECT_THAT(faults_with_new_hash([](Survey& survey) { survey.gates.clear(); }), HasSubstr("`gates`"));
}

TEST_F(StoredSuite, TheNewestWordOnACaseCountsAndTakesUpAKilledRun) {
  store(make_suite({.run_id = "run0", .unmeasured = {"a"}, .started_at = "2026-01-01", .open = true}, {}),
        {});
  for (const auto& [number, name] : {std::pair(2, "a"), {3, "other"}, {4, "a"}}) {
    const ReachLog log{.surveys = {survey_of({name}, {}, number)}};
    store(suite_of(log), log);
  }
  Names runs;
  for (const SuiteAudit& each : audit(Scope::newest_per_workload).suites) runs.push_back(each.suite->run_id);
  EXPECT_THAT(runs, ElementsAre("run3", "run4"));
}

Measurement measured_step(int number, double ratio) {
  Measurement step{
      "a", std::to_string(number), "", {.commit = std::to_string(number)}, std::string(kWallTime)};
  step.max_slowdown = 0.02;
  step.baseline_commit = std::to_string(number - 1);
  step.step = step_of({{ratio, ratio / 1.001, ratio * 1.001}, Scale::ratio, 0.99, 0.99});
  return step;
}

// Of the commits up to `last`, those in `measured` have that ratio, and the others leave the case unaffected.
Measurements chain_of(int last, const std::map<int, double>& measured) {
  Measurements chain;
  for (int number = 1; number <= last; ++number) {
    chain.read.push_back(
        measured.contains(number)
            ? measured_step(number, measured.at(number))
            : measurements_of(suite_of({.surveys = {survey_of({"a"}, {}, number)}}), "").at(0));
  }
  return chain;
}

TEST(UnaffectedSteps, LeaveATotalAndItsIntervalAsTheyAre) {
  const Estimate total = *make_history(chain_of(30, {{4, 1.0}}), {}).workloads.at(0).points.back().total;
  EXPECT_NEAR(*total.low, 1 / 1.001, 1e-12);
  EXPECT_NEAR(*total.high, 1.001, 1e-12);
  EXPECT_EQ(make_history(chain_of(3, {}), {}).workloads.at(0).points.back().total->high, 1);
}

TEST(UnaffectedSteps, JoinTheStepsOfADrift) {
  const History history = make_history(chain_of(9, {{2, 1.015}, {5, 1.015}, {8, 1.015}}), {});
  const Drift& drift = history.workloads.at(0).drifts.at(0);
  EXPECT_EQ(std::tuple(drift.from, drift.to, drift.steps), std::tuple(1, 8, 3));
  EXPECT_NEAR(drift.change.estimate, std::pow(1.015, 3), 1e-12);
  EXPECT_EQ(std::pair(history.records, *history.unaffected), (std::pair<std::int64_t, std::int64_t>(3, 6)));
}

TEST(UnaffectedSteps, GiveWayToAMeasurementOfTheSameCommit) {
  Measurements chain = chain_of(2, {});
  chain.read.push_back(measured_step(2, 1.1));
  EXPECT_NEAR(make_history(chain, {}).workloads.at(0).points.back().total->estimate, 1.1, 1e-12);
}

}  // namespace
}  // namespace assay
