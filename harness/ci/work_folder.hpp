#pragma once

// The steps run as separate processes, and some in separate jobs. This is what they leave for each other.

#include "evidence/base/files.hpp"
#include "evidence/base/json/fields.hpp"

namespace assay {

// How the baseline was found.
enum class BaselineChoice { of_change, assumed_target, last_commit, none };
constexpr auto names_of(BaselineChoice) {
  return enum_names("of_change", "assumed_target", "last_commit", "none");
}

struct ChosenBaseline {
  BaselineChoice choice = BaselineChoice::none;
  std::optional<std::string> commit;
  std::string candidate;
  bool only_affected = false;

  void describe(auto& field) {
    field("choice", choice, "How it was found.");
    field("commit", commit, "Absent for a repository's first commit.");
    field("candidate", candidate, "The commit that it was chosen for.");
    field("only_affected", only_affected, "Whether the cases that reach no change are left out.");
  }
};

// Of several, the later one is reported.
enum class GateEnding { passed, failed, incomplete, not_measured, not_built, not_configured };
constexpr auto names_of(GateEnding) {
  return enum_names("passed", "failed", "incomplete", "not_measured", "not_built", "not_configured");
}

// Of one shard, or of the whole check. It may come from a fork, so it holds no free text.
struct GateOutcome {
  GateEnding ending = GateEnding::incomplete;
  BaselineChoice baseline = BaselineChoice::of_change;

  void describe(auto& field) {
    field("ending", ending, "Whether it passed, or how far it got.");
    field("baseline", baseline, "How the baseline was found.");
  }
};

class WorkFolder {
 public:
  // Makes the folder, and has git ignore it. Throws Error if it holds other things.
  explicit WorkFolder(const fs::path& root);

  fs::path baseline_file() const { return root_ / "baseline.json"; }
  fs::path cache() const { return root_ / "cache"; }
  fs::path junit_file() const { return root_ / "junit.xml"; }
  fs::path shards() const { return root_ / "shards"; }  // a folder for each, with its outcome and its run
  fs::path merged() const { return root_ / "merged"; }
  fs::path result() const { return root_ / "result"; }  // what is published, with the whole check's outcome
  fs::path bundle() const { return result() / "assay-evidence.zip"; }

 private:
  fs::path root_;
};

// `incomplete` if the folder has none that can be read.
GateOutcome read_outcome(const fs::path& folder);
void write_outcome(const fs::path& folder, const GateOutcome& outcome);

// Makes a folder whose content git ignores, so that it is no change to the candidate.
void make_ignored_folder(const fs::path& folder);

}  // namespace assay
