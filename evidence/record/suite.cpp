#include "evidence/record/suite.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "evidence/base/sha256.hpp"
#include "evidence/gate/assessment.hpp"
#include "evidence/stats/descriptive.hpp"

namespace assay {

SuiteCase suite_case_of(const Record& record, std::string folder) {
  SuiteCase row{record.workload.name, record.verdict, std::move(folder)};
  for (const auto& artifact : record.artifacts) {
    if (artifact.path == kObservationsFile) row.observations_sha256 = artifact.sha256;
  }
  if (record.experiment() == nullptr || record.verdict == Verdict::failed) return row;
  if (const auto& arm = record.main_arm(); arm && arm->per_call) row.median_ns = arm->per_call->median_ns;
  if (record.comparison) row.ratio = record.comparison->ratio;
  if (row.ratio && row.ratio->scale == Scale::ratio)
    row.worsening = worsening_of(*record.comparison).value.estimate;
  return row;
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
  // A share may well be empty, and an open run lists no record yet.
  if (suite.is_partial() || suite.is_open()) suite.verdict = Verdict::measured;
  if (!suite.cases.empty()) suite.verdict = suite.cases.front().verdict;
  if (!suite.removed.empty() || !suite.unmeasured.empty() || suite.is_open())
    suite.verdict = std::max(suite.verdict, Verdict::inconclusive);

  stats::Values logs;
  for (const auto& row : suite.cases) {
    if (row.worsening > 0) logs.push_back(std::log(*row.worsening));
  }
  if (!logs.empty()) suite.geometric_mean = std::exp(stats::mean(logs));
  return suite;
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

bool has_source_of(const Sharding& sharding, const Identity& identity) {
  // A case that is measured alone names no baseline.
  return identity.source_commit == sharding.source_commit && identity.diff_sha256 == sharding.diff_sha256 &&
         (!identity.baseline_commit || identity.baseline_commit == sharding.baseline_commit);
}

}  // namespace assay
