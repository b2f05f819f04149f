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

// What a later run has to measure to supersede the record. A ranking's experiments stay or go together, and
// have nothing to do with a gate of the same name.
std::pair<bool, std::string_view> subject_of(const Record& record) {
  const auto& ranking = record.identity.ranking;
  return {ranking.has_value(), ranking ? ranking->alternatives_sha256 : record.workload.name};
}

// All of each workload's records from its newest run, so that no attempt hides another. Of copies, one.
std::set<std::string> newest_records(const std::vector<CaseAudit>& cases) {
  std::vector<const CaseAudit*> newest_first;
  for (const auto& audit : cases) {
    if (audit.record) newest_first.push_back(&audit);
  }
  std::sort(newest_first.begin(), newest_first.end(), [](auto* a, auto* b) { return started_later(*a, *b); });

  std::map<std::pair<bool, std::string_view>, std::string_view> run_of_workload;
  std::set<std::string_view> digests;
  std::set<std::string> paths;
  for (const CaseAudit* audit : newest_first) {
    const Record& record = *audit->record;
    const auto run = run_of_workload.emplace(subject_of(record), record.identity.run_id).first->second;
    const bool is_newest = run == record.identity.run_id && digests.insert(audit->digest).second;
    if (is_newest) paths.insert(audit->path);
  }
  return paths;
}

bool is_own_case(const CaseAudit& audit) { return audit.record && !audit.record->identity.ranking; }

using SuitesByCase = std::map<std::string, const SuiteAudit*>;

// For each case whose last word is that it was unaffected, the suite that says so.
SuitesByCase last_found_unaffected(const Audit& audit) {
  const auto age = [](const SuiteAudit& each) { return std::tie(each.suite->reach->started_at, each.path); };
  SuitesByCase suites;
  for (const SuiteAudit& each : audit.suites) {
    if (!each.suite || !each.suite->reach) continue;
    for (const UnaffectedRow& row : each.suite->unaffected_rows()) {
      const SuiteAudit*& newest = suites[row.name];
      if (newest == nullptr || age(each) > age(*newest)) newest = &each;
    }
  }
  for (const CaseAudit& each : audit.cases) {
    const auto found = is_own_case(each) ? suites.find(each.record->workload.name) : suites.end();
    if (found != suites.end() && each.record->identity.started_at >= found->second->suite->reach->started_at)
      suites.erase(found);
  }
  return suites;
}

// For a suite that lists no record and no unaffected case. One that owes cases stays until a later run has
// taken up its work.
bool is_overtaken(const Suite& suite, const std::vector<CaseAudit>& newest, const SuitesByCase& unaffected) {
  const std::set<std::string_view> owed(suite.unmeasured.begin(), suite.unmeasured.end());
  bool is_taken_up = false;
  const auto settle = [&](std::string_view name, const Identity& by) {
    // A program whose cases were not known is owed under its own name.
    const bool was_owed = owed.contains(name) || owed.contains(name.substr(0, name.find('/')));
    is_taken_up |= (owed.empty() || was_owed) && is_of_later_run(by, suite);
  };
  for (const auto& each : newest) {
    if (!each.record) continue;
    if (each.record->identity.run_id == suite.run_id) return false;
    if (is_own_case(each)) settle(each.record->workload.name, each.record->identity);
  }
  for (const auto& [name, by] : unaffected) settle(name, identity_of_survey(*by->suite));
  return is_taken_up;
}

// A suite stays only with all of the records and unaffected cases that it lists.
void drop_superseded(Audit& audit) {
  const std::set<std::string> newest = newest_records(audit.cases);
  const SuitesByCase unaffected = last_found_unaffected(audit);
  std::set<std::string> superseded;
  for (const auto& each : audit.cases) {
    if (each.record && (!newest.contains(each.path) ||
                        (is_own_case(each) && unaffected.contains(each.record->workload.name))))
      superseded.insert(each.path);
  }
  std::erase_if(audit.cases, [&](const CaseAudit& each) { return superseded.contains(each.path); });
  for (const SuiteAudit& each : audit.suites) {
    if (!each.suite) continue;
    const Suite& suite = *each.suite;
    const auto has_newer_record = [&](const SuiteCase& row) {
      return superseded.contains(each.record_path(row));
    };
    const auto has_newer_word = [&](const UnaffectedRow& row) {
      const auto found = unaffected.find(row.name);
      return suite.reach && (found == unaffected.end() || found->second != &each);
    };
    const bool is_superseded = suite.cases.empty() && suite.unaffected_rows().empty()
                                   ? is_overtaken(suite, audit.cases, unaffected)
                                   : std::ranges::any_of(suite.cases, has_newer_record) ||
                                         std::ranges::any_of(suite.unaffected_rows(), has_newer_word);
    if (is_superseded) superseded.insert(each.path);
  }
  std::erase_if(audit.suites, [&](const SuiteAudit& each) { return superseded.contains(each.path); });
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

std::int64_t Audit::unaffected_cases() const {
  std::int64_t count = 0;
  for (const auto& each : suites) count += each.suite ? std::ssize(each.suite->unaffected_rows()) : 0;
  return count;
}

Verdict Audit::verdict() const {
  Verdict worst = Verdict::measured;
  for (const auto& each : cases) worst = each.record ? std::max(worst, each.record->verdict) : worst;
  for (const auto& each : suites) worst = each.suite ? std::max(worst, each.suite->verdict) : worst;
  for (const auto& each : suites) worst = each.ranking ? std::max(worst, each.ranking->verdict) : worst;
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
  for (auto& suite : audit.suites) recompute_suite(*collection.files, suite, cases);
}

Audit audit_collection(const Collection& collection, Scope scope, Keep keep) {
  Audit audit = read_documents(collection, scope);
  recompute_documents(collection, audit, keep);
  return audit;
}

}  // namespace assay
