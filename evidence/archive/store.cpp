#include "evidence/archive/store.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cctype>
#include <cstdio>

#include "evidence/base/error.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/temporary_folder.hpp"

namespace assay {
namespace {

void make_folders(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw os_error("make the folder " + folder.string(), error.value());
}

// Renaming onto a folder that has content fails, so an earlier record is never replaced.
fs::path publish(const fs::path& staged, const fs::path& parent, const std::string& name) {
  for (int attempt = 1;; ++attempt) {
    fs::path folder = parent / (attempt == 1 ? name : fmt::format("{}.{}", name, attempt));
    if (std::rename(staged.c_str(), folder.c_str()) == 0) return folder;
    if (errno != ENOTEMPTY && errno != EEXIST && errno != ENOTDIR) throw os_error("write " + folder.string());
  }
}

}  // namespace

std::string safe_folder_name(std::string_view name) {
  std::string safe;
  for (const unsigned char c : name.substr(0, 64)) {
    if (c < 0x80 && (std::isalnum(c) != 0 || c == '_')) {
      safe += static_cast<char>(c);
    } else if (!safe.empty() && safe.back() != '-') {
      safe += '-';
    }
  }
  if (safe.ends_with('-')) safe.pop_back();
  return safe.empty() ? "case" : safe;
}

std::vector<HashedFile> artifacts_of(const RawFiles& files) {
  std::vector<HashedFile> artifacts;
  for (const auto& [name, content] : files) artifacts.push_back({name, sha256(content), std::ssize(content)});
  return artifacts;
}

void prepare_output_folder(const fs::path& out) {
  make_folders(out);
  if (::access(out.c_str(), W_OK | X_OK) != 0) throw os_error("write to " + out.string());
  // A folder that already holds the user's files must not start to hide them from git.
  if (fs::is_empty(out)) write_file_atomically(out / ".gitignore", "*\n");
}

Evidence store_evidence(const Observations& observations, const fs::path& out) {
  const RawFiles files = to_raw_files(observations);
  Evidence evidence;
  evidence.observations = from_raw_files(files);
  evidence.record = make_record(evidence.observations, kNewestEdition, artifacts_of(files));

  prepare_output_folder(out);
  const TemporaryFolder staging(out, ".partial-");  // where any later run finds it, if this one is killed
  const fs::path staged = staging.path() / "case";
  make_folders(staged);
  for (const auto& [name, content] : files) write_file_atomically(staged / name, content);
  write_file_atomically(staged / kRecordFile, json::write(to_json(evidence.record)));
  const fs::path run_folder = out / safe_folder_name(observations.identity.run_id);
  make_folders(run_folder);
  evidence.folder = publish(staged, run_folder, safe_folder_name(observations.workload.name));
  return evidence;
}

}  // namespace assay
