#include "harness/project/changes/arm_folders.hpp"

#include <algorithm>

#include "evidence/base/text.hpp"

namespace assay {

ArmFolders::ArmFolders(const Baseline& baseline) {
  constexpr std::array kFolders{std::pair(&ProjectFolders::source, "${SOURCE}"),
                                std::pair(&ProjectFolders::top, "${TOP}"),
                                std::pair(&ProjectFolders::build, "${BUILD}")};
  const ProjectFolders& own = baseline.folders.reference;
  for (const auto& project : {std::optional(own), std::optional(baseline.folders.subject),
                              baseline.copied_tree, baseline.user_folders}) {
    if (!project) continue;
    for (const auto& [member, word] : kFolders) {
      for (const std::string& folder : {*project.*member, resolved(*project.*member).string()}) {
        if (std::ranges::count(renames_, folder, &FolderRename::from) > 0) continue;
        renames_.push_back({folder, word});
        to_baseline_.push_back({folder, own.*member});
      }
    }
  }
  if (baseline.cache_entry) entry_names_.push_back(fs::path(*baseline.cache_entry).filename());
  if (baseline.copied_tree)
    entry_names_.push_back(fs::path(baseline.copied_tree->build).parent_path().filename());
}

std::string ArmFolders::without_entry_names(std::string_view bytes) const {
  std::string result(bytes);
  for (const std::string& name : entry_names_) {
    if (contains(result, name)) result = replace_all(result, name, std::string(name.size(), '#'));
  }
  return result;
}

std::optional<fs::path> ArmFolders::in_baseline(const fs::path& path) const {
  const auto innermost_around = [&](const std::string& file) {
    const FolderRename* innermost = nullptr;
    for (const FolderRename& folder : to_baseline_) {
      const bool is_around = file.starts_with(folder.from) &&
                             (file.size() == folder.from.size() || file[folder.from.size()] == '/');
      if (is_around && (innermost == nullptr || folder.from.size() > innermost->from.size()))
        innermost = &folder;
    }
    return innermost;
  };
  fs::path walked = "/";
  for (const fs::path& step : path.relative_path()) {
    if (step == "." || step.empty()) continue;
    walked = step == ".." ? resolved(walked).parent_path() : walked / step;
    std::error_code unreadable;
    if (innermost_around(walked) == nullptr && fs::is_symlink(walked, unreadable)) walked = resolved(walked);
  }
  const FolderRename* folder = innermost_around(walked);
  if (folder == nullptr) return std::nullopt;
  return folder->to + walked.native().substr(folder->from.size());
}

}  // namespace assay
