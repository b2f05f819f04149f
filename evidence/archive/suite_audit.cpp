#include "evidence/archive/suite_audit.hpp"

#include <algorithm>
#include <set>

#include "evidence/archive/difference.hpp"
#include "evidence/archive/incomplete_runs.hpp"
#include "evidence/archive/ranking_audit.hpp"
#include "evidence/archive/reach_audit.hpp"
#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/record/acceptances.hpp"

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

Suite derive_suite(const SuiteAudit& audit, std::vector<SuiteCase> rows) {
  const Suite& stored = *audit.suite;
  SuiteListing listing = static_cast<const SuiteListing&>(stored);
  listing.unaffected.reset();
  if (audit.reach) add_reach(*audit.reach, stored.reach->sha256, rows, listing, edition_of(stored));
  settle_review(rows, listing);
  return make_suite(std::move(listing), std::move(rows), edition_of(stored));
}

void require_whole_run(SuiteAudit& audit, const CasesByPath& cases) {
  std::set<std::string> listed;
  for (const auto& row : audit.suite->cases) listed.insert(audit.record_path(row));
  const auto run_ids = run_ids_of(*audit.suite);
  const std::string folder = folder_of(audit.path);
  bool run_is_known = listed.empty();
  for (auto entry = cases.lower_bound(folder); entry != cases.end() && entry->first.starts_with(folder);
       ++entry) {
    const auto& record = entry->second->record;
    const bool is_of_run = record && run_ids.contains(record->identity.run_id);
    run_is_known |= !record || is_of_run;
    if (is_of_run && run_folder_of(*entry->second) == folder && !listed.contains(entry->first)) {
      audit.findings.disagreements.push_back("cases leaves out " + printable(record->workload.name));
    }
  }
  if (!run_is_known) audit.findings.disagreements.emplace_back("run_id is not that of any of its records");
}

bool lists_one_shard_or_all(const Sharding& sharding) {
  const auto& shards = sharding.shards;
  if (shards.size() == 1) return shards[0].index >= 1 && shards[0].index <= sharding.count;
  for (std::int64_t i = 0; i < std::ssize(shards); ++i) {
    if (shards[i].index != i + 1) return false;
  }
  return !shards.empty() && sharding.is_whole();
}

void require_whole_share(const Suite& suite, Findings& findings) {
  const Sharding& sharding = *suite.sharding;
  const auto accounted = accounted_cases(suite);
  for (const auto& name : sharding.cases) {
    const bool is_due =
        sharding.is_whole() || shard_of_case(name, sharding.count) == sharding.shards[0].index;
    if (is_due && !accounted.contains(name))
      findings.disagreements.push_back("cases leaves out " + printable(name) +
                                       ", which sharding.cases lists");
  }
}

// What `assay merge` refuses must not verify either.
void require_one_source(SuiteAudit& audit, const CasesByPath& cases) {
  const auto run_ids = run_ids_of(*audit.suite);
  for (const auto& row : audit.suite->cases) {
    const auto found = cases.find(audit.record_path(row));
    if (found == cases.end() || !found->second->record) continue;
    const Identity& identity = found->second->record->identity;
    if (!run_ids.contains(identity.run_id) || !has_source_of(*audit.suite->sharding, identity))
      audit.findings.disagreements.push_back(printable(row.name) +
                                             " is of another run or commit than the shards");
  }
}

// One Assay writes a run's records and its suite. Only a merge may hold older ones.
void check_edition(SuiteAudit& audit, const CasesByPath& cases) {
  const Suite& suite = *audit.suite;
  const Edition& edition = edition_of(suite);
  if (edition.former.suite_without_methods && suite.started_at)
    audit.findings.disagreements.emplace_back(
        "methods is missing or too old for a suite that has started_at");
  const bool may_be_merged = suite.sharding && suite.sharding->is_whole();
  for (const auto& row : suite.cases) {
    const auto found = cases.find(audit.record_path(row));
    if (found == cases.end() || !found->second->record) continue;
    const int number = edition_named(found->second->record->methods).number;
    if (may_be_merged ? number > edition.number : number != edition.number)
      audit.findings.disagreements.push_back(printable(row.name) + " is of another edition than the suite");
  }
}

// A replay has its original's acceptance. The words may differ, since a record's are redacted once more.
void require_acceptances_of_run(SuiteAudit& audit, const CasesByPath& cases) {
  const Review review = audit.suite->review.value_or(Review{});
  for (const auto& row : audit.suite->cases) {
    const auto found = cases.find(audit.record_path(row));
    if (found == cases.end() || !found->second->record || found->second->record->replay) continue;
    const auto& accepted = found->second->record->accepted;
    const auto is_its_own = [&](const Acceptance& each) {
      return each.commit == accepted->commit && each.limit == accepted->limit;
    };
    if (accepted && std::ranges::none_of(review.acceptances, is_its_own))
      audit.findings.disagreements.push_back("review.acceptances lacks that of " + printable(row.name));
  }
}

void check_sharding(SuiteAudit& audit, const CasesByPath& cases) {
  const Sharding& sharding = *audit.suite->sharding;
  if (!lists_one_shard_or_all(sharding)) {
    audit.findings.disagreements.emplace_back(
        "sharding.shards is neither one shard nor all of them in order");
    return;
  }
  require_whole_share(*audit.suite, audit.findings);
  if (sharding.shards.size() > 1) require_one_source(audit, cases);
}

}  // namespace

std::string SuiteAudit::record_path(const SuiteCase& row) const {
  return fmt::format("{}{}/{}", folder_of(path), row.folder, kRecordFile);
}

std::string SuiteAudit::reach_path() const { return folder_of(path) + std::string(kReachFile); }

std::string SuiteAudit::ranking_path() const { return folder_of(path) + std::string(kRankingFile); }

bool SuiteAudit::adds_to_records() const {
  return !suite || !suite->added.empty() || !suite->removed.empty() || !suite->skipped.empty() ||
         !suite->unmeasured.empty() || suite->sharding || suite->reach || suite->is_open() || suite->review;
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

void recompute_suite(const FileTree& files, SuiteAudit& audit, const CasesByPath& cases) {
  if (!audit.suite) return;
  if (!audit.suite->is_open()) require_whole_run(audit, cases);
  if (audit.suite->sharding) check_sharding(audit, cases);
  require_acceptances_of_run(audit, cases);
  try {
    check_edition(audit, cases);
    const auto rows = recompute_rows(audit, cases);
    if (!check_reach(files, audit, cases)) return;
    check_ranking(files, audit, cases);
    if (!rows) return;
    for (const auto& difference :
         differences_between(to_json(*audit.suite), to_json(derive_suite(audit, *rows))))
      audit.findings.disagreements.push_back(difference.message());
  } catch (const std::exception& error) {
    audit.reach.reset();
    audit.findings.disagreements.push_back("no suite follows from the records: " + printable(error.what()));
  }
}

}  // namespace assay
