#include "evidence/record/suite.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "evidence/base/sha256.hpp"
#include "evidence/gate/assessment.hpp"
#include "evidence/record/acceptances.hpp"
#include "evidence/stats/descriptive.hpp"

namespace assay {

std::optional<Gain> gain_of(const Record& record) {
  if (record.verdict != Verdict::pass || !record.comparison || !record.comparison->ratio) return std::nullopt;
  const Experiment& comparison = *record.comparison;
  const Worsening worsening = worsening_of(comparison);
  if (comparison.change != Change::faster || worsening.of_totals >= worsening.none) return std::nullopt;
  const bool is_speed = comparison.higher_is_better ? comparison.metric.ends_with("_per_second")
                                                    : comparison.unit == Unit::nanoseconds;
  return is_speed ? Gain::faster : Gain::better;
}

std::optional<Gain> gain_of(const Suite& suite) {
  if (suite.verdict != Verdict::pass || suite.cases.empty()) return std::nullopt;
  const auto gain = suite.cases.front().gain;
  return std::ranges::count(suite.cases, gain, &SuiteCase::gain) == std::ssize(suite.cases) ? gain
                                                                                            : std::nullopt;
}

SuiteCase suite_case_of(const Record& record, std::string folder) {
  SuiteCase row{record.workload.name, record.verdict, std::move(folder)};
  for (const auto& artifact : record.artifacts) {
    if (artifact.path == kObservationsFile) row.observations_sha256 = artifact.sha256;
  }
  row.accepted = record.accepted;
  row.limit_to_pass = limit_to_pass(record);
  row.way_to_accept = way_to_accept(record);
  if (record.experiment() == nullptr || record.verdict == Verdict::failed) return row;
  if (const auto& arm = record.main_arm(); arm && arm->per_call) row.median_ns = arm->per_call->median_ns;
  row.min_speedup = record.experiment()->min_speedup;
  row.gain = gain_of(record);
  if (record.comparison) row.ratio = record.comparison->ratio;
  if (row.ratio && row.ratio->scale == Scale::ratio)
    row.worsening = worsening_of(*record.comparison).value.estimate;
  return row;
}

void add_reach(const ReachLog& log, std::string sha256, const std::vector<SuiteCase>& cases,
               SuiteListing& listing, const Edition& edition) {
  CasesOfRun run{{listing.unmeasured.begin(), listing.unmeasured.end()},
                 {listing.skipped.begin(), listing.skipped.end()}};
  for (const SuiteCase& row : cases) run.tried.insert(row.name);
  if (listing.sharding) run.left_out.insert(listing.sharding->cases.begin(), listing.sharding->cases.end());
  ReachConclusion conclusion = conclude_reach(log, run, edition);
  conclusion.summary.sha256 = std::move(sha256);
  listing.unaffected = std::move(conclusion.unaffected);
  listing.reach = std::move(conclusion.summary);
}

Suite make_suite(SuiteListing listing, std::vector<SuiteCase> cases, const Edition& edition) {
  const auto rank = [](const SuiteCase& row) {
    return std::tuple<int, double, const std::string&, const std::string&>(
        -static_cast<int>(row.verdict), -row.worsening.value_or(1), row.name, row.folder);
  };
  std::sort(cases.begin(), cases.end(), [&](const auto& a, const auto& b) { return rank(a) < rank(b); });

  Suite suite{std::move(listing)};
  suite.cases = std::move(cases);
  if (!edition.former.suite_without_methods) suite.methods = edition.methods();
  const bool lacks_cases = !unaccepted_removals(suite).empty() || !suite.unmeasured.empty();
  const bool all_may_go = !suite.removed.empty() && !lacks_cases && suite.skipped.empty();
  // A share may well be empty, and an open run lists no record yet.
  if (suite.is_partial() || suite.is_open() || all_may_go) suite.verdict = Verdict::measured;
  if (!suite.cases.empty()) suite.verdict = suite.cases.front().verdict;
  if (!suite.unaffected_rows().empty())
    suite.verdict = suite.cases.empty() ? Verdict::pass : std::max(suite.verdict, Verdict::pass);
  if (lacks_cases || suite.is_open()) suite.verdict = std::max(suite.verdict, Verdict::inconclusive);

  stats::Values logs;
  for (const auto& row : suite.cases) {
    if (row.worsening > 0) logs.push_back(std::log(*row.worsening));
  }
  if (!logs.empty()) suite.geometric_mean = std::exp(stats::mean(logs));
  return suite;
}

std::set<std::string_view> accounted_cases(const SuiteListing& listing, const std::vector<SuiteCase>& cases) {
  std::set<std::string_view> names;
  for (const auto* list : {&listing.skipped, &listing.unmeasured, &listing.removed})
    names.insert(list->begin(), list->end());
  for (const UnaffectedRow& row : listing.unaffected_rows()) names.insert(row.name);
  for (const SuiteCase& row : cases) names.insert(row.name);
  return names;
}

std::set<std::string_view> run_ids_of(const Suite& suite) {
  if (!suite.sharding) return {suite.run_id};
  std::set<std::string_view> ids;
  for (const ShardRun& shard : suite.sharding->shards) ids.insert(shard.run_id);
  return ids;
}

Identity identity_of_survey(const SuiteListing& listing) {
  Identity identity{listing.reach.value().source};
  identity.started_at = listing.reach->started_at;
  identity.run_id = listing.run_id;
  return identity;
}

bool is_of_later_run(const Identity& identity, const SuiteListing& listing) {
  // An id tells the time only to the second.
  if (!listing.started_at) return identity.run_id > listing.run_id;
  return identity.run_id != listing.run_id && identity.started_at > *listing.started_at;
}

const Edition& edition_of(const Suite& suite) {
  return suite.methods ? edition_named(*suite.methods) : all_editions().front();
}

std::int64_t shard_of_case(std::string_view name, std::int64_t count) {
  const std::uint64_t digest = std::stoull(sha256(name).substr(0, 16), nullptr, 16);
  return static_cast<std::int64_t>(digest % count) + 1;
}

bool has_source_of(const Sharding& sharding, const SourceFacts& source) {
  // A case that is measured alone names no baseline.
  return source.source_commit == sharding.source_commit && source.diff_sha256 == sharding.diff_sha256 &&
         (!source.baseline_commit || source.baseline_commit == sharding.baseline_commit);
}

}  // namespace assay
