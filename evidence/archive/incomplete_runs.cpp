#include "evidence/archive/incomplete_runs.hpp"

#include <algorithm>
#include <set>

namespace assay {
namespace {

IncompleteRun never_ended(const SuiteAudit& audit, const std::vector<CaseAudit>& cases) {
  IncompleteRun run{folder_of(audit.path), IncompleteRun::Cause::never_ended, audit.suite->unmeasured};
  std::set<std::string_view> recorded;
  for (const CaseAudit& each : cases) {
    if (!each.record) continue;
    const Identity& identity = each.record->identity;
    if (identity.run_id == audit.suite->run_id) recorded.insert(each.record->workload.name);
  }
  std::erase_if(run.owed, [&](const std::string& name) { return recorded.contains(name); });
  return run;
}

}  // namespace

std::optional<std::string> run_folder_of(const CaseAudit& audit) {
  const std::string folder = folder_of(audit.path);
  if (folder.empty()) return std::nullopt;
  return folder_of(folder.substr(0, folder.size() - 1));
}

bool promises_suite(const Record& record) {
  return std::none_of(all_editions().begin(), all_editions().end(), [&](const Edition& edition) {
    return edition.former.runs_may_lack_suite && edition.methods() == record.methods;
  });
}

std::vector<IncompleteRun> find_incomplete_runs(const Collection& collection,
                                                const std::vector<CaseAudit>& cases,
                                                const std::vector<SuiteAudit>& suites) {
  std::vector<IncompleteRun> runs;
  for (const SuiteAudit& audit : suites) {
    if (audit.suite && audit.suite->is_open()) runs.push_back(never_ended(audit, cases));
  }
  std::set<std::string> seen;
  for (const CaseAudit& audit : cases) {
    const auto folder = run_folder_of(audit);
    if (!folder || !audit.record || !promises_suite(*audit.record) || !seen.insert(*folder).second) continue;
    const auto has = [&](std::string_view name) {
      return collection.files->has(*folder + std::string(name));
    };
    // Only its suite has a ranking checked, and an excerpt never holds one.
    if (!has(kSuiteFile) && (!has(kExcerptFile) || has(kRankingFile)))
      runs.push_back({*folder, IncompleteRun::Cause::suite_is_missing});
  }
  return runs;
}

}  // namespace assay
