#include "harness/workflow/ctest/ctest_policy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "evidence/base/text.hpp"
#include "evidence/record/acceptances.hpp"

namespace assay {
namespace {

std::vector<std::string> not_tolerated(const std::vector<std::string>& names, const CtestPolicy& policy) {
  std::set<std::string> rest(names.begin(), names.end());
  for (const auto& name : policy.tolerated) rest.erase(name);
  return {rest.begin(), rest.end()};
}

std::vector<std::string> cases_with(Verdict verdict, const Suite& suite) {
  std::vector<std::string> names;
  for (const SuiteCase& row : suite.cases) {
    if (row.verdict == verdict) names.push_back(row.name);
  }
  return names;
}

std::string naming_line(std::string_view lead, const std::vector<std::string>& names) {
  if (names.empty()) return "";
  return fmt::format("{}: {}\n", lead, abbreviate(printable(join(names, ", ")), 300));
}

}  // namespace

std::string objection_to_run(const Suite& suite, const CtestPolicy& policy) {
  if (const auto removed = not_tolerated(unaccepted_removals(suite), policy); !removed.empty()) {
    return naming_line("Cases were removed, so the gate no longer covers them", removed) +
           "If that is intended, accept their removal, or set ASSAY_ALLOW_REMOVED=1.\n";
  }
  if (!policy.needs_decision || suite.is_partial() || !suite.unaffected_rows().empty()) return "";
  const bool decided_none =
      cases_with(Verdict::pass, suite).empty() && cases_with(Verdict::regression, suite).empty();
  if (decided_none && !cases_with(Verdict::inconclusive, suite).empty())
    return "The gate decided no case at all. Allow it more TIME.\n";
  return suite.cases.empty() && !suite.skipped.empty() ? "No case was measured.\n" : "";
}

std::string objection_to_undiscovered(const std::vector<std::string>& names) {
  if (names.empty()) return "";
  return naming_line("The build was out of date, so ctest has no test for", names) + "Run ctest again.\n";
}

std::string objection_to_left_out(const std::vector<std::string>& names) {
  if (names.empty()) return "";
  return naming_line("ctest left out the tests of", names) +
         "Look for CTEST_CUSTOM_TESTS_IGNORE, DISABLED or changed LABELS in the project.\n";
}

std::string objection_to_cases(const Suite& suite, const CtestPolicy& policy) {
  return naming_line("Inconclusive, and not allowed to be",
                     not_tolerated(cases_with(Verdict::inconclusive, suite), policy)) +
         naming_line("Their tests ended without a record", suite.unmeasured);
}

}  // namespace assay
