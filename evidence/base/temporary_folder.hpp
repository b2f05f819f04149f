#pragma once

#include "evidence/base/descriptor.hpp"
#include "evidence/base/files.hpp"

namespace assay {

// $TMPDIR, or /tmp if that is unset or empty. Throws Error if it is no folder.
fs::path system_temporary_folder();

// A new private folder, removed with its content on destruction. If the process is killed instead, the next
// one that makes such a folder with the same parent and prefix removes it.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const fs::path& parent = system_temporary_folder(),
                           std::string_view prefix = "assay-");
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  Descriptor lock_;  // tells other processes that the folder is in use
};

}  // namespace assay
