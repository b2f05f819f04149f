#pragma once

#include "harness/os/tracing.hpp"
#include "harness/project/changes/project_images.hpp"

namespace assay {

using UsedFiles = std::map<std::string, FileUse>;

// What a process would learn of files now. Each is looked at once, so this must not outlive a run of a
// workload.
class FileStates {
 public:
  // The arguments must outlive this.
  FileStates(const Baseline& baseline, const ArmFolders& folders, const std::deque<ProjectImage>& images)
      : baseline_(baseline), folders_(folders), images_(images) {}

  // Equal texts mean that this use would find the same, in either arm's folders.
  const std::string& of(const std::string& path, FileUse use);
  // The same for a file that a run has just used, which it may have made since.
  std::string before_run(const std::string& path, FileUse use);

  // Only the candidate is traced, so a folder that a run makes for its outputs is then in one arm alone.
  // Notes those among the files of a run that has just ended. From then on, only the files that a case uses
  // in them are compared.
  void note_made_folders(const UsedFiles& files) const;

  struct Comparison {
    std::int64_t compared = 0;
    std::optional<std::string> differing;
  };
  // Of the project's files among those that the candidate used.
  Comparison compare_with_baseline(const UsedFiles& files, const WorkloadFacts& workload);

 private:
  std::string look_at(const fs::path& path, FileUse use) const;
  bool is_image(const fs::path& real) const;
  fs::path note_of_made_folder(const fs::path& folder) const;  // empty unless the candidate is a copy

  const Baseline& baseline_;
  const ArmFolders& folders_;
  const std::deque<ProjectImage>& images_;
  std::map<std::pair<std::string, FileUse>, std::string> states_;
  std::map<std::string, std::optional<fs::path>> counterparts_;
};

}  // namespace assay
