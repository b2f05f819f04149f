#pragma once

#include <sys/types.h>

#include "harness/guest/timeline/file.hpp"

namespace assay::timeline::detail {

// `path` with its index pattern filled, if there is an index and the path has a pattern.
std::string indexed_path(std::string_view path, std::optional<std::int64_t> index);

// A file that is written under a hidden name, and then takes the place of its target in one step. Without a
// commit, the target stays as it was. Everything here throws Error.
class OutputFile {
 public:
  // Makes the folders, and follows a symbolic link. An existing target must be a regular file that this user
  // may read and write.
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  // Waits until no other process appends to a file in this folder, and keeps them out from now on.
  void lock_folder();

  // The target as it is now; not open if there is none.
  File open_target() const;

  // What is yet to be written; append to it. It is kept if a flush fails.
  std::string& pending() { return pending_; }
  bool is_worth_flushing() const { return pending_.size() >= std::size_t{1} << 16; }
  void flush();

  // Drops what has been written, and makes `content` pending.
  void rewrite(std::string content);

  // Does nothing if it has already succeeded.
  void commit();

 private:
  std::string target_;
  std::string folder_;
  pid_t owner_;  // a forked child must not remove its parent's file
  File folder_lock_;
  File partial_;
  std::string pending_;
  std::int64_t size_ = 0;
  bool is_committed_ = false;
};

}  // namespace assay::timeline::detail
