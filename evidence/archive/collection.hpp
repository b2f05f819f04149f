#pragma once

#include <vector>

#include "evidence/archive/file_tree.hpp"
#include "evidence/base/json/value.hpp"

namespace assay {

// The limit for a record, a suite or a signature.
inline constexpr std::int64_t kMaxDocumentBytes = std::int64_t{64} << 20;

// Stands in for the suite.json of a run from which `assay pack` took only some records.
inline constexpr std::string_view kExcerptFile = "excerpt.txt";

// The evidence that a PATH names. Its lists hold paths in `files`, sorted.
struct Collection {
  fs::path root;  // a folder, or the bundle
  bool is_bundle = false;
  std::unique_ptr<FileTree> files;
  std::vector<std::string> records;
  std::vector<std::string> suites;
  std::vector<std::string> signatures;

  // Where a file is, for messages.
  std::string location(const std::string& path) const;
};

// `path` is a record, a suite, a ranking, a bundle or any folder above records. Throws Error if it holds no
// evidence.
Collection open_collection(const fs::path& path);

// The evidence among `files`; there may be none.
Collection collect(fs::path root, std::unique_ptr<FileTree> files);

// Whether a file of this name shows that its folder may hold evidence.
bool marks_evidence(const std::string& file_name);

}  // namespace assay
