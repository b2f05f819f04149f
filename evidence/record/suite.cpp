#include "evidence/record/suite.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "evidence/record/assessment.hpp"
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

Suite make_suite(SuiteListing listing, std::vector<SuiteCase> cases) {
  const auto rank = [](const SuiteCase& row) {
    return std::tuple<int, double, const std::string&, const std::string&>(
        -static_cast<int>(row.verdict), -row.worsening.value_or(1), row.name, row.folder);
  };
  std::sort(cases.begin(), cases.end(), [&](const auto& a, const auto& b) { return rank(a) < rank(b); });

  Suite suite{std::move(listing)};
  suite.cases = std::move(cases);
  if (!suite.cases.empty()) suite.verdict = suite.cases.front().verdict;
  if (!suite.removed.empty() || !suite.unmeasured.empty())
    suite.verdict = std::max(suite.verdict, Verdict::inconclusive);

  stats::Values logs;
  for (const auto& row : suite.cases) {
    if (row.worsening > 0) logs.push_back(std::log(*row.worsening));
  }
  if (!logs.empty()) suite.geometric_mean = std::exp(stats::mean(logs));
  return suite;
}

}  // namespace assay
