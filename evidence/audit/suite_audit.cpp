#include "evidence/audit/suite_audit.hpp"

#include <set>

#include "evidence/audit/difference.hpp"
#include "evidence/support/error.hpp"
#include "evidence/support/text.hpp"

namespace assay {
namespace {

// The rows that its records give. Absent if one of them is missing or cannot be read.
std::optional<std::vector<SuiteCase>> recompute_rows(SuiteAudit& audit, const CasesByPath& cases) {
  std::vector<SuiteCase> rows;
  std::set<std::string> seen;
  for (const auto& row : audit.suite->cases) {
    const auto found = cases.find(audit.record_path(row));
    const std::string folder = abbreviate(printable(row.folder), 100);
    if (found == cases.end()) {
      audit.findings.disagreements.push_back(fmt::format("cases lists {}, where there is no record", folder));
    } else if (!seen.insert(row.folder).second) {
      audit.findings.disagreements.push_back(fmt::format("cases lists {} twice", folder));
    } else if (found->second->record) {
      rows.push_back(suite_case_of(*found->second->record, row.folder));
    }
  }
  return rows.size() == audit.suite->cases.size() ? std::optional(std::move(rows)) : std::nullopt;
}

void require_whole_run(SuiteAudit& audit, const CasesByPath& cases) {
  std::set<std::string_view> listed;
  for (const auto& row : audit.suite->cases) listed.insert(row.name);
  const std::string folder = folder_of(audit.path);
  bool run_is_known = listed.empty();
  for (auto entry = cases.lower_bound(folder); entry != cases.end() && entry->first.starts_with(folder);
       ++entry) {
    const auto& record = entry->second->record;
    run_is_known |= !record || record->identity.run_id == audit.suite->run_id;
    if (record && record->identity.run_id == audit.suite->run_id && !listed.contains(record->workload.name)) {
      audit.findings.disagreements.push_back("cases leaves out " + printable(record->workload.name));
    }
  }
  if (!run_is_known) audit.findings.disagreements.emplace_back("run_id is not that of any of its records");
}

}  // namespace

std::string SuiteAudit::record_path(const SuiteCase& row) const {
  return fmt::format("{}{}/{}", folder_of(path), row.folder, kRecordFile);
}

bool SuiteAudit::adds_to_records() const {
  return !suite || !suite->added.empty() || !suite->removed.empty() || !suite->skipped.empty() ||
         !suite->unmeasured.empty();
}

SuiteAudit read_suite(const FileTree& files, const std::string& path) {
  SuiteAudit audit;
  const auto document = read_document(files, path, Suite{}.schema, audit);
  try {
    if (document) audit.suite = suite_from_json(*document);
  } catch (const Error& error) {
    audit.findings.disagreements.emplace_back(error.what());
  }
  return audit;
}

void recompute_suite(SuiteAudit& audit, const CasesByPath& cases) {
  if (!audit.suite) return;
  require_whole_run(audit, cases);
  try {
    const auto rows = recompute_rows(audit, cases);
    if (!rows) return;
    for (const auto& difference :
         differences_between(to_json(*audit.suite), to_json(make_suite(*audit.suite, *rows)))) {
      audit.findings.disagreements.push_back(difference.message());
    }
  } catch (const std::exception& error) {
    audit.findings.disagreements.push_back("no suite follows from the records: " + printable(error.what()));
  }
}

}  // namespace assay
