#include "evidence/archive/case_audit.hpp"

#include <algorithm>
#include <set>

#include "evidence/archive/corrected_faults.hpp"
#include "evidence/archive/difference.hpp"
#include "evidence/archive/digest.hpp"
#include "evidence/base/error.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"
#include "evidence/observation/versions.hpp"

namespace assay {
namespace {

// The sections that are derived from timing observations alone. Withholding a trace excuses no change in
// them.
bool stands_without_traces(std::string_view section) {
  static const std::set<std::string_view> sections{
      "schema",     "verdict",        "failure", "identity",         "workload",
      "comparison", "budgets",        "replay",  "paired_execution", "build",
      "host",       "baseline_build", "methods", "artifacts",        "imported"};
  return sections.contains(section);
}

// Reads the raw files that a record lists, and keeps those that are what it says they are.
class ArtifactCheck {
 public:
  ArtifactCheck(const FileTree& files, CaseAudit& audit)
      : files_(files), folder_(folder_of(audit.path)), findings_(audit.findings) {}

  void check(const HashedFile& artifact) {
    const std::string name = abbreviate(printable(artifact.path), 100);
    const auto file = files_.sizes().find(folder_ + artifact.path);
    if (!listed_.emplace(artifact.path, artifact).second) {
      disagree("artifacts lists {} twice", name);
    } else if (artifact.path.starts_with('/') || contains(artifact.path, "..")) {
      disagree("artifacts lists {}, which is outside the record's folder", name);
    } else if (file == files_.sizes().end() && is_trace_file(artifact.path)) {
      findings_.unchecked.push_back(
          fmt::format("{} is withheld (sha256 {})", name, printable(artifact.sha256)));
    } else if (file == files_.sizes().end()) {
      disagree("{} is missing; artifacts lists it, and only traces may be withheld", name);
    } else if (file->second != artifact.bytes) {
      disagree("{} has {} bytes, and artifacts says {}", name, file->second, artifact.bytes);
    } else {
      check_content(artifact, name);
    }
  }

  void refuse_unlisted_traces() {
    const auto& sizes = files_.sizes();
    for (auto file = sizes.lower_bound(folder_); file != sizes.end() && file->first.starts_with(folder_);
         ++file) {
      const std::string name = file->first.substr(folder_.size());
      if (is_trace_file(name) && !listed_.contains(name)) disagree("{} is there, but not in artifacts", name);
    }
  }

  RawFiles take_files() { return std::move(intact_); }

  // In the order that a record lists them.
  std::vector<HashedFile> artifacts() const {
    std::vector<HashedFile> sorted;
    sorted.reserve(listed_.size());
    for (const auto& entry : listed_) sorted.push_back(entry.second);
    return sorted;
  }

 private:
  void check_content(const HashedFile& artifact, const std::string& name) {
    std::string content = files_.read(folder_ + artifact.path, kMaxFileBytes);
    const std::string actual = sha256(content);
    if (actual == artifact.sha256) {
      intact_.emplace(artifact.path, std::move(content));
    } else {
      disagree("{} has sha256 {}, and artifacts says {}", name, actual,
               abbreviate(printable(artifact.sha256), 70));
    }
  }

  template <class... Args>
  void disagree(fmt::format_string<Args...> format, Args&&... args) {
    findings_.disagreements.push_back(fmt::format(format, std::forward<Args>(args)...));
  }

  const FileTree& files_;
  std::string folder_;
  Findings& findings_;
  std::map<std::string, HashedFile> listed_;
  RawFiles intact_;
};

// A trace can only add limitations, so those that follow without it must all be there.
void require_limitations(const Record& stored, const Record& recomputed, Findings& findings) {
  for (const auto& needed : recomputed.limitations) {
    const auto same = [&](const Limitation& row) {
      return row.code == needed.code && row.text == needed.text && row.remedy == needed.remedy &&
             differences_between(row.figures.value_or(json::Value()), needed.figures.value_or(json::Value()))
                 .empty();
    };
    if (std::none_of(stored.limitations.begin(), stored.limitations.end(), same)) {
      findings.disagreements.push_back(fmt::format("limitations lacks or alters {}", needed.code));
    }
  }
}

void compare_records(const Record& stored, const Record& recomputed, Findings& findings) {
  const bool traces_withheld = !findings.unchecked.empty();
  std::set<std::string> unchecked;
  for (const auto& difference : differences_between(to_json(stored), to_json(recomputed))) {
    if (!traces_withheld || stands_without_traces(difference.section())) {
      findings.disagreements.push_back(difference.message());
    } else if (unchecked.insert(difference.section()).second) {
      findings.unchecked.push_back(difference.section() + " could not be recomputed");
    }
  }
  if (traces_withheld) require_limitations(stored, recomputed, findings);
}

}  // namespace

std::optional<json::Value> read_document(const FileTree& files, const std::string& path,
                                         std::string_view schema, DocumentAudit& audit) {
  audit.path = path;
  if (!files.has(path)) {
    audit.findings.disagreements.push_back(file_name_of(path) + " is missing");
    return std::nullopt;
  }
  try {
    const std::string text = files.read(path, kMaxDocumentBytes);
    json::Value document = json::parse(text);
    if (const json::Value* found = document.find("schema"); found != nullptr && found->is_string())
      refuse_later_version(found->as_string(), schema);
    refuse_later_edition(document);
    audit.digest = document_digest(document);
    audit.file_sha256 = sha256(text);
    return document;
  } catch (const NewerEvidence& error) {
    audit.findings = {.unreadable = printable(error.what()), .is_newer = true};
    return std::nullopt;
  } catch (const Error& error) {
    audit.findings.unreadable = error.what();
    return std::nullopt;
  }
}

CaseAudit read_case(const FileTree& files, const std::string& path) {
  CaseAudit audit;
  const auto document = read_document(files, path, Record{}.schema, audit);
  try {
    if (document) audit.record = record_from_json(*document);
  } catch (const Error& error) {
    const bool looks_like_a_record =
        document->find("verdict") != nullptr || document->find("artifacts") != nullptr;
    if (!looks_like_a_record) audit.findings.unreadable = "it is not an Assay record";
    if (looks_like_a_record) audit.findings.disagreements.emplace_back(error.what());
  }
  return audit;
}

void recompute_case(const FileTree& files, CaseAudit& audit, Keep keep) {
  if (!audit.record) return;
  ArtifactCheck artifacts(files, audit);
  try {
    for (const auto& artifact : audit.record->artifacts) artifacts.check(artifact);
    artifacts.refuse_unlisted_traces();
  } catch (const Error& error) {
    audit.findings.unreadable = error.what();
  }
  if (audit.findings.standing() >= Standing::disagrees) return;

  try {
    Observations observations = from_raw_files(artifacts.take_files());
    const Edition& edition = edition_named(audit.record->methods);
    compare_records(*audit.record, make_record(observations, edition, artifacts.artifacts()), audit.findings);
    if (audit.findings.disagreements.empty())
      audit.corrected_faults = corrected_faults_of(*audit.record, observations);
    // A ranking looks for stalls in them.
    if (keep == Keep::observations || audit.record->identity.ranking)
      audit.observations = std::move(observations);
  } catch (const NewerEvidence& error) {
    audit.findings = {.unreadable = printable(error.what()), .is_newer = true};
  } catch (const std::exception& error) {
    audit.findings.disagreements.push_back("no record follows from the raw files: " +
                                           printable(error.what()));
  }
}

}  // namespace assay
