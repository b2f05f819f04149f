#pragma once

#include <cstdint>

#include "evidence/base/json/fields.hpp"

namespace assay {

// A file that defines the measurement rather than the code under test.
struct HarnessFile {
  std::string path;
  std::string sha256;
  std::optional<std::string> baseline_sha256_before;
  std::optional<std::string> baseline_sha256_after;

  void describe(auto& field) {
    field("path", path, "Relative to the top of the repository.");
    field("sha256", sha256, generated_text("SHA-256 of the candidate's file."));
    field("baseline_sha256_before", baseline_sha256_before,
          generated_text("SHA-256 of the baseline's own file; absent if it had none."));
    field("baseline_sha256_after", baseline_sha256_after,
          generated_text("SHA-256 of the file that the baseline was built with; absent if there was none."));
  }
};

struct HarnessFacts {
  std::optional<std::string> commit;
  std::vector<HarnessFile> files;
  std::optional<bool> differs_between_arms;

  void describe(auto& field) {
    field("commit", commit, generated_text("The last commit that changed one of these files."));
    field("files", files, "The files that the user declared as the harness.");
    field("differs_between_arms", differs_between_arms,
          "Whether the arms were built with different harness files; absent without a baseline.");
  }
};

// The files of the candidate's tree or build folder that the baseline was built from or loaded, other than
// those of which it has an identical copy.
struct SharedFiles {
  std::int64_t count = 0;
  std::vector<std::string> differing;
  std::vector<std::string> untracked;
  std::vector<std::string> changed_sources;

  void describe(auto& field) {
    field("count", count, "How many files are differing or untracked. Each list holds at most 100.");
    field("differing", differing, "Those that the baseline has another version of, or that the change adds.");
    field("untracked", untracked, "Those that the baseline has no version of, such as an installed package.");
    field("changed_sources", changed_sources,
          "Changed files that the untracked ones may have been made from; the candidate's top folder if what "
          "changed is not known.");
  }
};

// What git says about the source. All absent outside a repository.
struct SourceFacts {
  std::optional<std::string> source_commit;
  std::optional<bool> dirty;
  std::optional<std::string> diff_sha256;
  std::optional<std::string> against;
  std::optional<std::string> baseline_commit;
  std::optional<bool> baseline_dirty;
  std::optional<bool> baseline_up_to_date;
  std::optional<HarnessFacts> harness;
  std::optional<SharedFiles> shared_files;
  std::optional<std::string> baseline_diff_sha256;
  std::optional<std::string> project_folder;

  void describe(auto& field) {
    field("source_commit", source_commit, generated_text("The commit that was checked out."));
    field("dirty", dirty, "Whether tracked files differed from that commit.");
    field("diff_sha256", diff_sha256, generated_text("SHA-256 of that difference, if there was one."));
    field("against", against, "The baseline as the user named it: a revision or a build folder.");
    field("baseline_commit", baseline_commit, generated_text("The commit that the baseline was built from."));
    field("baseline_dirty", baseline_dirty,
          "Whether the source of a baseline build folder differed from that commit.");
    field("baseline_up_to_date", baseline_up_to_date,
          "Whether Assay built the baseline's targets first. It leaves alone a build folder that shares the "
          "candidate's source folder.");
    field("harness", harness, "The files that define the measurement.");
    field("shared_files", shared_files,
          "What the baseline used of the candidate's files; absent if nothing.");
    field("baseline_diff_sha256", baseline_diff_sha256,
          generated_text("As `diff_sha256`, for a baseline that Assay built from the working tree."));
    field("project_folder", project_folder,
          symbol_text("Where ${SOURCE} lies in its repository; absent if it is the top."));
  }
};

}  // namespace assay
