#pragma once

#include <map>
#include <memory>

#include "evidence/base/files.hpp"

namespace assay {

// The files of a folder or a bundle. Only listed files can be read, so no name that a record holds can reach
// outside. Safe to read from several threads.
class FileTree {
 public:
  virtual ~FileTree() = default;

  // The size of each file, by its path from the root.
  const std::map<std::string, std::int64_t>& sizes() const { return sizes_; }
  bool has(const std::string& path) const { return sizes_.contains(path); }

  // `path` must be listed. Throws Error if the file is unreadable, a link, or larger than `max_bytes`.
  virtual std::string read(const std::string& path, std::int64_t max_bytes) const = 0;

 protected:
  std::map<std::string, std::int64_t> sizes_;
};

enum class Reach { folder_alone, evidence_below };

// Lists the files in `root` and, for `evidence_below`, in each folder under it that holds a record, a suite
// or a signature. Hidden folders and links to folders are not entered.
std::unique_ptr<FileTree> open_folder(const fs::path& root, Reach reach);

// "a/b/" and "c" for "a/b/c". The root folder is "".
inline std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }
inline std::string file_name_of(const std::string& path) { return path.substr(path.rfind('/') + 1); }

}  // namespace assay
