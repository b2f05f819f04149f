#pragma once

#include "evidence/base/paths.hpp"
#include "harness/project/arms/baseline.hpp"

namespace assay {

// The arms lie in different folders, which is no change.
class ArmFolders {
 public:
  ArmFolders() = default;
  explicit ArmFolders(const Baseline& baseline);

  // With the same word for the same folder of either arm, or of the user's project.
  std::string neutral(std::string_view text) const { return rename_folders(text, renames_); }

  // With the names of the arms' folders in the cache blanked, which are equally long.
  std::string without_entry_names(std::string_view bytes) const;

  // The baseline's file for an absolute path of the candidate or the user, whether or not it exists. Links
  // within the project are not followed, since they may differ. Absent if the path leads elsewhere.
  std::optional<fs::path> in_baseline(const fs::path& path) const;

 private:
  std::vector<FolderRename> renames_;
  std::vector<FolderRename> to_baseline_;
  std::vector<std::string> entry_names_;
};

}  // namespace assay
