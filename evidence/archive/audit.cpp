#include "evidence/archive/audit.hpp"

#include <set>
#include <tuple>

#include "evidence/archive/digest.hpp"
#include "evidence/archive/parallel.hpp"

namespace assay {
namespace {

bool started_later(const CaseAudit& a, const CaseAudit& b) {
  return std::tie(a.record->identity.started_at, a.path) > std::tie(b.record->identity.started_at, b.path);
}

// All of each workload's records from its newest run, so that no attempt hides another. Of copies, one.
std::set<std::string> newest_records(const std::vector<CaseAudit>& cases) {
  std::vector<const CaseAudit*> newest_first;
  for (const auto& audit : cases) {
    if (audit.record) newest_first.push_back(&audit);
  }
  std::sort(newest_first.begin(), newest_first.end(), [](auto* a, auto* b) { return started_later(*a, *b); });

  std::map<std::string_view, std::string_view> run_of_workload;
  std::set<std::string_view> digests;
  std::set<std::string> paths;
  for (const CaseAudit* audit : newest_first) {
    const Record& record = *audit->record;
    const auto run = run_of_workload.emplace(record.workload.name, record.identity.run_id).first->second;
    const bool is_newest = run == record.identity.run_id && digests.insert(audit->digest).second;
    if (is_newest) paths.insert(audit->path);
  }
  return paths;
}

// For a suite that lists no record. One that owes cases stays until a later run has taken up its work.
bool is_overtaken(const Suite& suite, const std::vector<CaseAudit>& newest) {
  const std::set<std::string_view> owed(suite.unmeasured.begin(), suite.unmeasured.end());
  bool is_taken_up = false;
  for (const auto& each : newest) {
    if (!each.record) continue;
    if (each.record->identity.run_id == suite.run_id) return false;
    const std::string_view name = each.record->workload.name;
    // A program whose cases were not known is owed under its own name.
    const bool was_owed = owed.contains(name) || owed.contains(name.substr(0, name.find('/')));
    is_taken_up |= (owed.empty() || was_owed) && is_of_later_run(each.record->identity, suite);
  }
  return is_taken_up;
}

// A suite stays only with all of the records that it lists.
void drop_superseded(Audit& audit) {
  const std::set<std::string> newest = newest_records(audit.cases);
  std::set<std::string> superseded;
  for (const auto& each : audit.cases) {
    if (each.record && !newest.contains(each.path)) superseded.insert(each.path);
  }
  std::erase_if(audit.cases, [&](const CaseAudit& each) { return superseded.contains(each.path); });
  std::erase_if(audit.suites, [&](const SuiteAudit& each) {
    if (!each.suite) return false;
    const auto& rows = each.suite->cases;
    const auto is_superseded = [&](const SuiteCase& row) {
      return superseded.contains(each.record_path(row));
    };
    return rows.empty() ? is_overtaken(*each.suite, audit.cases)
                        : std::any_of(rows.begin(), rows.end(), is_superseded);
  });
}

}  // namespace

std::vector<const DocumentAudit*> Audit::documents() const {
  std::vector<const DocumentAudit*> all;
  all.reserve(cases.size() + suites.size());
  for (const auto& each : cases) all.push_back(&each);
  for (const auto& each : suites) all.push_back(&each);
  return all;
}

std::vector<const DocumentAudit*> Audit::identifying_documents() const {
  std::vector<const DocumentAudit*> identifying;
  identifying.reserve(cases.size());
  for (const auto& each : cases) identifying.push_back(&each);
  for (const auto& each : suites) {
    if (each.adds_to_records()) identifying.push_back(&each);
  }
  return identifying;
}

Standing Audit::standing() const {
  Standing worst = incomplete_runs.empty() ? Standing::verified : Standing::partly_verified;
  for (const auto* document : documents()) worst = std::max(worst, document->findings.standing());
  return worst;
}

std::string Audit::digest() const {
  std::vector<std::string> digests;
  for (const auto* document : identifying_documents()) digests.push_back(document->digest);
  return combined_digest(std::move(digests));
}

Verdict Audit::verdict() const {
  Verdict worst = Verdict::measured;
  for (const auto& each : cases) worst = each.record ? std::max(worst, each.record->verdict) : worst;
  for (const auto& each : suites) worst = each.suite ? std::max(worst, each.suite->verdict) : worst;
  return worst;
}

Audit read_documents(const Collection& collection, Scope scope) {
  Audit audit;
  audit.cases.resize(collection.records.size());
  for_each_index_in_parallel(audit.cases.size(), [&](std::size_t index) {
    audit.cases[index] = read_case(*collection.files, collection.records[index]);
  });
  for (const auto& path : collection.suites) audit.suites.push_back(read_suite(*collection.files, path));
  if (scope == Scope::newest_per_workload) drop_superseded(audit);
  audit.incomplete_runs = find_incomplete_runs(collection, audit.cases, audit.suites);
  return audit;
}

void recompute_documents(const Collection& collection, Audit& audit, Keep keep) {
  for_each_index_in_parallel(audit.cases.size(), [&](std::size_t index) {
    recompute_case(*collection.files, audit.cases[index], keep);
  });
  CasesByPath cases;
  for (const auto& each : audit.cases) cases.emplace(each.path, &each);
  for (auto& suite : audit.suites) recompute_suite(suite, cases);
}

Audit audit_collection(const Collection& collection, Scope scope, Keep keep) {
  Audit audit = read_documents(collection, scope);
  recompute_documents(collection, audit, keep);
  return audit;
}

}  // namespace assay
