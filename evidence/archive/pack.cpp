#include "evidence/archive/pack.hpp"

#include <algorithm>
#include <set>

#include "evidence/archive/envelope.hpp"
#include "evidence/archive/signature.hpp"
#include "evidence/archive/store.hpp"
#include "evidence/base/error.hpp"

namespace assay {
namespace {

class Packer {
 public:
  Packer(const FileTree& files, std::int64_t max_trace_bytes)
      : files_(files), max_trace_bytes_(max_trace_bytes) {}

  // A suite names its records' folders, so they keep those names.
  void add_suite(const SuiteAudit& audit) {
    const std::string run_folder = reserve(safe_folder_name(audit.suite->run_id));
    packing_.content[run_folder + std::string(kSuiteFile)] = json::write(to_json(*audit.suite));
    if (audit.reach)
      packing_.content[run_folder + std::string(kReachFile)] =
          files_.read(audit.reach_path(), kMaxDocumentBytes);
    if (audit.ranking)
      packing_.content[run_folder + std::string(kRankingFile)] = json::write(to_json(*audit.ranking));
    for (const auto& row : audit.suite->cases) {
      folder_of_record_[audit.record_path(row)] = reserve(run_folder + row.folder);
    }
  }

  // Call after every suite was added. Packing must not make up for a suite that was lost.
  void add_case(const CaseAudit& audit, bool has_lost_suite) {
    const Record& record = *audit.record;
    std::string& folder = folder_of_record_[audit.path];
    if (folder.empty()) {
      const std::string run = safe_folder_name(record.identity.run_id) + "/";
      folder = reserve(run + safe_folder_name(record.workload.name));
      if (promises_suite(record) && !has_lost_suite &&
          !packing_.content.contains(run + std::string(kSuiteFile))) {
        packing_.content[run + std::string(kExcerptFile)] =
            "These are some records of a run. They do not give the verdict of its suite.\n";
      }
    }
    packing_.content[folder + std::string(kRecordFile)] = json::write(to_json(record));
    for (const auto& artifact : record.artifacts) {
      const std::string source = folder_of(audit.path) + artifact.path;
      if (is_trace_file(artifact.path) && (!files_.has(source) || artifact.bytes > max_trace_bytes_)) {
        packing_.withheld.push_back({folder + artifact.path, artifact.sha256, artifact.bytes});
      } else {
        packing_.content[folder + artifact.path] = files_.read(source, kMaxFileBytes);
      }
    }
  }

  void add_signatures(const Envelopes& envelopes, const std::string& digest) {
    for (const auto& [path, envelope] : envelopes) {
      if (claimed_digest(envelope) == digest) {
        packing_.content[file_name_of(path)] = envelope;
      } else {
        packing_.signatures_left_out.push_back(path);
      }
    }
  }

  Packing take() { return std::move(packing_); }

 private:
  // A folder of this name, numbered if it is taken.
  std::string reserve(const std::string& name) {
    std::string folder = name;
    for (int number = 2; !folders_.insert(folder).second; ++number)
      folder = fmt::format("{}.{}", name, number);
    return folder + "/";
  }

  const FileTree& files_;
  std::int64_t max_trace_bytes_;
  std::set<std::string> folders_;
  std::map<std::string, std::string> folder_of_record_;
  Packing packing_;
};

template <class Document>
std::vector<const Document*> sorted_by_digest(const std::vector<Document>& documents) {
  std::vector<const Document*> sorted;
  sorted.reserve(documents.size());
  for (const auto& document : documents) sorted.push_back(&document);
  std::sort(sorted.begin(), sorted.end(), [](auto* a, auto* b) { return a->digest < b->digest; });
  return sorted;
}

}  // namespace

Packing pack_evidence(const Collection& collection, const Audit& audit, std::int64_t max_trace_bytes) {
  Packer packer(*collection.files, max_trace_bytes);
  for (const auto* suite : sorted_by_digest(audit.suites)) packer.add_suite(*suite);
  for (const auto* each : sorted_by_digest(audit.cases)) {
    const auto is_its_lost_suite = [&](const IncompleteRun& run) {
      return run.cause == IncompleteRun::Cause::suite_is_missing && run.folder == run_folder_of(*each);
    };
    packer.add_case(*each, std::ranges::any_of(audit.incomplete_runs, is_its_lost_suite));
  }
  packer.add_signatures(envelopes_of(collection), audit.digest());
  return packer.take();
}

BundleContent content_of(const FileTree& files) {
  BundleContent content;
  for (const auto& file : files.sizes()) content[file.first] = files.read(file.first, kMaxFileBytes);
  return content;
}

}  // namespace assay
