#pragma once

#include <set>

#include "harness/project/changes/arm_folders.hpp"

namespace assay {

// The lines of the candidate's sources that the baseline's lack.
class SourceEdits {
 public:
  struct File {
    std::string name;     // from the top of the repository
    std::set<int> lines;  // with those on both sides of a deletion
  };

  // Both must outlive this.
  SourceEdits(const Baseline& baseline, const ArmFolders& folders) : baseline_(baseline), folders_(folders) {}

  // Null unless the file is an edited one of the candidate's tree.
  const File* of(const std::string& path);

 private:
  std::optional<File> compare(const fs::path& path) const;

  const Baseline& baseline_;
  const ArmFolders& folders_;
  std::map<std::string, std::optional<File>> files_;
};

}  // namespace assay
