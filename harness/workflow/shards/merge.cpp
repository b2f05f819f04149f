#include "harness/workflow/shards/merge.hpp"

#include <algorithm>
#include <set>

#include "evidence/base/temporary_folder.hpp"
#include "evidence/base/text.hpp"
#include "harness/workflow/shards/merge_rules.hpp"

namespace assay {
namespace {

bool is_one_shard(const SuiteAudit& audit) {
  return audit.suite && audit.suite->sharding && audit.suite->sharding->shards.size() == 1;
}

bool has_regression(const Suite& suite, const std::string& name) {
  return std::any_of(suite.cases.begin(), suite.cases.end(), [&](const SuiteCase& row) {
    return row.name == name && row.verdict == Verdict::regression;
  });
}

std::optional<double> accepted_limit(const Suite& suite, const std::string& name) {
  std::optional<double> limit;
  if (!suite.review) return limit;
  for (const AcceptedCase& each : suite.review->accepted) {
    if (each.name == name) limit = std::max(limit, each.limit);
  }
  return limit;
}

// Running a shard until it passes would turn any regression near the tolerance green.
void refuse_lucky_retry(const Collection& collection, const SuiteAudit& older, const Suite& newer) {
  const Sharding& before = *older.suite->sharding;
  const Sharding& after = *newer.sharding;
  const bool is_retry = before.source_commit && before.source_commit == after.source_commit &&
                        before.diff_sha256 == after.diff_sha256 &&
                        before.baseline_commit == after.baseline_commit;
  if (!is_retry || newer.is_open()) return;
  for (const SuiteCase& row : older.suite->cases) {
    if (row.verdict != Verdict::regression || has_regression(newer, row.name)) continue;
    if (accepted_limit(newer, row.name) > accepted_limit(*older.suite, row.name)) continue;
    throw Error(
        "{} recorded a regression of {}, and a later run of that shard and source does not. Name the run "
        "folders that are to count",
        collection.location(folder_of(older.path)), printable(row.name));
  }
}

// Of the split that ran last, the newest run of each shard. An unreadable suite stays, since it may be newer.
std::vector<SuiteAudit> newest_shards(const Collection& collection, std::vector<SuiteAudit> suites) {
  const auto started_at = [](const SuiteAudit& audit) {
    return audit.suite ? audit.suite->sharding->shards[0].started_at : "";
  };
  std::stable_sort(suites.begin(), suites.end(),
                   [&](const auto& a, const auto& b) { return started_at(a) > started_at(b); });
  std::vector<SuiteAudit> newest;
  std::map<std::int64_t, std::size_t> place_of_shard;
  for (auto& audit : suites) {
    if (audit.suite) {
      const Sharding& sharding = *audit.suite->sharding;
      if (!newest.empty() && sharding.count != newest[0].suite->sharding->count) continue;
      const auto [place, is_first] = place_of_shard.emplace(sharding.shards[0].index, newest.size());
      if (!is_first) {
        refuse_lucky_retry(collection, audit, *newest[place->second].suite);
        continue;
      }
    }
    newest.push_back(std::move(audit));
  }
  return newest;
}

// The run that has lost its suite may be the newest of its shard.
void refuse_lost_suites(const Collection& collection) {
  std::vector<CaseAudit> strays;
  for (const auto& path : collection.records) {
    CaseAudit audit;
    audit.path = path;
    const auto folder = run_folder_of(audit);
    if (folder && !collection.files->has(*folder + std::string(kSuiteFile)))
      strays.push_back(read_case(*collection.files, path));
  }
  const auto lost = find_incomplete_runs(collection, strays, {});
  if (!lost.empty())
    throw Error("the run in {} is incomplete: {} is missing", collection.location(lost[0].folder),
                kSuiteFile);
}

struct MergedRecord {
  const FileTree* files = nullptr;
  const CaseAudit* audit = nullptr;
  std::string folder;  // in the merged run
};

// Oldest first, so that the folders' names do not depend on the order of the operands.
std::vector<MergedRecord> records_to_merge(const std::vector<ShardSource>& sources,
                                           const Sharding& sharding) {
  std::vector<MergedRecord> records;
  for (const ShardSource& source : sources) {
    for (const CaseAudit& audit : source.audit.cases) {
      if (!has_source_of(sharding, audit.record->identity)) {
        throw Error("the shards are of mixed commits: the source changed before {} was measured",
                    source.collection.location(audit.path));
      }
      records.push_back({source.collection.files.get(), &audit});
    }
  }
  std::sort(records.begin(), records.end(), [](const MergedRecord& a, const MergedRecord& b) {
    return std::tie(a.audit->record->identity.started_at, a.audit->digest) <
           std::tie(b.audit->record->identity.started_at, b.audit->digest);
  });
  std::map<std::string, int> uses;
  for (MergedRecord& record : records) {
    const std::string name = safe_folder_name(record.audit->record->workload.name);
    const int use = ++uses[name];
    record.folder = use == 1 ? name : fmt::format("{}.{}", name, use);
  }
  return records;
}

void copy_record(const MergedRecord& record, const fs::path& folder) {
  fs::create_directories(folder);
  write_file_atomically(folder / kRecordFile, record.files->read(record.audit->path, kMaxDocumentBytes));
  for (const HashedFile& artifact : record.audit->record->artifacts) {
    const std::string source = folder_of(record.audit->path) + artifact.path;
    if (!record.files->has(source)) continue;  // a trace that was withheld
    fs::create_directories((folder / artifact.path).parent_path());
    write_file_atomically(folder / artifact.path, record.files->read(source, kMaxFileBytes));
  }
}

// By shard, so that it does not depend on the order of the operands. Absent if no shard has one.
std::optional<ReachLog> merged_reach(const std::vector<ShardSource>& sources) {
  std::map<std::int64_t, const ReachLog*> by_shard;
  for (const ShardSource& source : sources) {
    for (const SuiteAudit& audit : source.audit.suites) {
      if (audit.reach) by_shard[audit.suite->sharding->shards[0].index] = &*audit.reach;
    }
  }
  if (by_shard.empty()) return std::nullopt;
  ReachLog merged;
  for (const auto& entry : by_shard)
    std::ranges::copy(entry.second->surveys, std::back_inserter(merged.surveys));
  return merged;
}

void store_merged(const Suite& suite, const std::optional<ReachLog>& reach,
                  const std::vector<MergedRecord>& records, const fs::path& out) {
  const std::string name = safe_folder_name(suite.run_id);
  if (try_read_file(out / name / kSuiteFile) == json::write(to_json(suite))) return;
  if (fs::exists(out / name))
    throw Error("{} holds other evidence, and is not overwritten; choose another --out",
                (out / name).string());

  prepare_output_folder(out);
  const TemporaryFolder staging(out, ".partial-");
  for (const MergedRecord& record : records) copy_record(record, staging.path() / name / record.folder);
  store_suite(suite, staging.path(), reach);
  fs::rename(staging.path() / name, out / name);
}

}  // namespace

ShardSource open_shards(const fs::path& path) {
  ShardSource source{open_collection(path)};
  const FileTree& files = *source.collection.files;
  std::vector<SuiteAudit> suites;
  for (const auto& each : source.collection.suites) suites.push_back(read_suite(files, each));
  std::erase_if(suites, [](const SuiteAudit& audit) { return audit.suite && !is_one_shard(audit); });
  if (suites.empty()) {
    throw Error("{} holds no finished shard. A shard is a run with ASSAY_SHARD set, as in ASSAY_SHARD=2/4",
                printable(path.string()));
  }
  const std::int64_t found = std::ssize(suites);
  source.audit.suites = newest_shards(source.collection, std::move(suites));
  source.older_runs = found - std::ssize(source.audit.suites);

  refuse_lost_suites(source.collection);

  std::set<std::string> listed;
  for (const SuiteAudit& audit : source.audit.suites) {
    if (!audit.suite) continue;
    for (const SuiteCase& row : audit.suite->cases) listed.insert(audit.record_path(row));
  }
  for (const auto& record : source.collection.records) {
    if (listed.contains(record)) source.audit.cases.push_back(read_case(files, record));
  }
  recompute_documents(source.collection, source.audit, Keep::record);
  return source;
}

Suite merge_shards(const std::vector<ShardSource>& sources, const fs::path& out,
                   const RecordListener& on_record) {
  std::vector<FoundShard> shards;
  for (const ShardSource& source : sources) {
    for (const SuiteAudit& audit : source.audit.suites)
      shards.push_back({&*audit.suite, source.collection.location(folder_of(audit.path))});
  }
  SuiteListing listing = join_shards(std::move(shards));
  const auto records = records_to_merge(sources, *listing.sharding);
  std::vector<SuiteCase> rows;
  rows.reserve(records.size());
  for (const MergedRecord& record : records)
    rows.push_back(suite_case_of(*record.audit->record, record.folder));

  const auto reach = merged_reach(sources);
  Suite suite = suite_of_run(std::move(listing), std::move(rows), reach);
  store_merged(suite, reach, records, out);
  for (const MergedRecord& record : records)
    on_record({out / safe_folder_name(suite.run_id) / record.folder, *record.audit->record});
  return suite;
}

}  // namespace assay
