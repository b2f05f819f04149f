#include "harness/workflow/ctest/ctest_retries.hpp"

#include <unistd.h>

#include <algorithm>

#include "evidence/base/json/codec.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/sha256.hpp"
#include "harness/workflow/ctest/ctest_manifest.hpp"

namespace assay {
namespace {

struct FailureNote {
  std::string run_id;
  std::string subject;
  Verdict verdict = Verdict::failed;
  std::string folder;

  void describe(auto& field) {
    field("run_id", run_id, "The run in which the case failed.");
    field("subject", subject, "A digest of what was measured, and how.");
    field("verdict", verdict, "Its record's verdict.");
    field("folder", folder, "Where that record is.");
  }
};

fs::path failure_file(const Registration& registration, const std::string& name) {
  return ctest_folder_of(*registration.suite.program.shared.build_folder) / "failures" / sha256(name);
}

fs::path objection_file(const fs::path& build_folder) {
  return ctest_folder_of(build_folder) / "objection.txt";
}

fs::path untested_file(const fs::path& build_folder) { return ctest_folder_of(build_folder) / "untested"; }

// A change that this misses only makes --rerun-failed fail once more.
std::string subject_of(const Registration& registration) {
  const CaseRequest& request = registration.suite.program.shared;
  const Identity identity = identity_of(request, redaction_of(request));
  std::vector<std::string> parts = registration.words;
  parts.insert(parts.end(), registration.accept.options.begin(), registration.accept.options.end());
  parts.emplace_back(registration.accept.reads_trailers ? "with trailers" : "without");
  parts.insert(parts.end(),
               {identity.source_commit.value_or(""), identity.diff_sha256.value_or(""),
                request.baseline ? request.baseline->commit.value_or(request.baseline->against) : ""});
  for (const Arm arm : kArms) {
    const Invocation invocation = request.workload.invocation(arm);
    std::vector<std::string> files = invocation.command;
    for (const HashedFile& input : invocation.inputs) files.push_back(input.path);
    for (const auto& file : files) {
      const fs::path path = fs::path(invocation.working_directory) / file;
      std::error_code ignored;
      if (fs::is_regular_file(path, ignored)) parts.push_back(sha256_of_file(path));
    }
  }
  return sha256(join(parts, "\x1f"));
}

// CTest tells its tests nothing of this option, and it is their parent.
bool is_rerun_of_failed_tests() {
  const auto words = split(try_read_file(fmt::format("/proc/{}/cmdline", ::getppid())).value_or(""), '\0');
  return std::find(words.begin(), words.end(), "--rerun-failed") != words.end();
}

}  // namespace

void note_failed_case(const Registration& registration, const std::string& name, const Evidence& evidence) {
  const fs::path file = failure_file(registration, name);
  fs::create_directories(file.parent_path());
  const FailureNote note{evidence.record.identity.run_id, subject_of(registration), evidence.record.verdict,
                         evidence.folder.string()};
  write_file_atomically(file, json::write(json::encode(note)));
}

std::optional<EarlierFailure> standing_failure(const Registration& registration, const std::string& run_id,
                                               const std::string& name) {
  const fs::path file = failure_file(registration, name);
  const auto text = try_read_file(file);
  if (!text) return std::nullopt;
  const auto note = json::decode<FailureNote>(json::parse(*text));
  const bool is_of_this_run = note.run_id == run_id;
  if (is_of_this_run || (note.verdict == Verdict::regression && is_rerun_of_failed_tests() &&
                         note.subject == subject_of(registration)))
    return EarlierFailure{note.verdict, note.folder, is_of_this_run};
  fs::remove(file);
  return std::nullopt;
}

void note_untested_cases(const fs::path& build_folder, bool are_any) {
  if (!are_any) fs::remove(untested_file(build_folder));
  if (are_any && !is_present(untested_file(build_folder)))
    write_file_atomically(untested_file(build_folder), "");
}

bool is_rerun_after_untested_cases(const fs::path& build_folder) {
  return is_rerun_of_failed_tests() && is_present(untested_file(build_folder));
}

void note_objection(const fs::path& build_folder, const std::string& objection) {
  write_file_atomically(objection_file(build_folder), objection);
}

std::string standing_objection(const fs::path& build_folder) {
  return try_read_file(objection_file(build_folder)).value_or("");
}

}  // namespace assay
