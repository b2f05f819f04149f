#include "evidence/archive/collection.hpp"

#include <array>
#include <fstream>
#include <set>

#include "evidence/archive/bundle.hpp"
#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/record/record.hpp"
#include "evidence/record/suite.hpp"
#include "evidence/studies/ranking/ranking.hpp"

namespace assay {
namespace {

bool is_signature_name(std::string_view name) {
  return name.starts_with("signature-") && name.ends_with(".dsse.json");
}

// A folder above records may hold other programs' files of the same names.
bool names_our_schema(const FileTree& files, const std::string& path) {
  return contains(files.read(path, kMaxDocumentBytes), "\"assay.");
}

bool holds_record(const FileTree& files, const std::string& path) {
  const std::string folder = folder_of(path);
  const std::string record = folder + std::string(kRecordFile);
  if (path == record)
    return files.has(folder + std::string(kObservationsFile)) || names_our_schema(files, path);
  // Observations whose record is gone are damaged evidence, and must not pass unseen.
  return file_name_of(path) == kObservationsFile && !files.has(record) && names_our_schema(files, path);
}

std::string first_bytes(const fs::path& path) {
  std::array<char, 2> bytes{};
  std::ifstream file(path, std::ios::binary);
  if (!file) throw os_error("read " + printable(path.string()));
  file.read(bytes.data(), bytes.size());
  return {bytes.data(), static_cast<std::size_t>(file.gcount())};
}

Collection open_lone_record(const fs::path& path) {
  Collection collection{.root = path.has_parent_path() ? path.parent_path() : "."};
  collection.files = open_folder(collection.root, Reach::folder_alone);
  collection.records = {path.filename()};
  for (const auto& file : collection.files->sizes()) {
    if (is_signature_name(file.first)) collection.signatures.push_back(file.first);
  }
  return collection;
}

Collection open_evidence_file(const fs::path& path) {
  const std::string magic = first_bytes(path);
  if (magic == "PK" || path.extension() == ".zip") {
    Collection collection = collect(path, open_bundle(path));
    collection.is_bundle = true;
    return collection;
  }
  if (magic == "\x1f\x8b") {
    throw Error("{} is not a zip archive, as `assay pack` makes; unpack it and name the folder",
                printable(path.string()));
  }
  if (fs::is_symlink(path)) return open_evidence_file(fs::canonical(path));
  if (path.filename() == kRankingFile && !fs::exists(path.parent_path() / kSuiteFile)) {
    throw Error(
        "{} is not in its run's folder, so the records that it follows from are missing; name that "
        "folder or its bundle",
        printable(path.string()));
  }
  if (path.filename() == kSuiteFile || path.filename() == kRankingFile)
    return open_collection(path.has_parent_path() ? path.parent_path() : ".");
  return open_lone_record(path);
}

}  // namespace

std::string Collection::location(const std::string& path) const {
  return printable(is_bundle ? root.string() + ":" + path : (root / path).lexically_normal().string());
}

bool marks_evidence(const std::string& file_name) {
  return file_name == kRecordFile || file_name == kObservationsFile || file_name == kSuiteFile ||
         file_name == kExcerptFile || is_signature_name(file_name);
}

Collection collect(fs::path root, std::unique_ptr<FileTree> files) {
  Collection collection{.root = std::move(root), .files = std::move(files)};
  std::vector<std::string> suites;
  std::set<std::string> run_folders;
  for (const auto& file : collection.files->sizes()) {
    const std::string& path = file.first;
    const std::string folder = folder_of(path);
    if (holds_record(*collection.files, path)) {
      collection.records.push_back(folder + std::string(kRecordFile));
      if (!folder.empty()) run_folders.insert(folder_of(folder.substr(0, folder.size() - 1)));
    }
    if (file_name_of(path) == kSuiteFile) suites.push_back(path);
    if (is_signature_name(file_name_of(path))) collection.signatures.push_back(path);
  }
  for (const auto& path : suites) {
    const bool is_ours = run_folders.contains(folder_of(path)) || names_our_schema(*collection.files, path);
    if (is_ours) collection.suites.push_back(path);
  }
  return collection;
}

Collection open_collection(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) throw os_error("read " + printable(path.string()), error.value());
  if (!fs::is_directory(status) && !fs::is_regular_file(status)) {
    throw Error("{} is neither a file nor a folder", printable(path.string()));
  }
  Collection collection = fs::is_directory(status) ? collect(path, open_folder(path, Reach::evidence_below))
                                                   : open_evidence_file(path);
  if (collection.records.empty() && collection.suites.empty()) {
    throw Error("there is no {} in or under {}", kRecordFile, printable(path.string()));
  }
  return collection;
}

}  // namespace assay
