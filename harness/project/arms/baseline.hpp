#pragma once

// A comparison with a revision or another build folder goes:
//
//   Baseline baseline = prepare_baseline(request);           // once per run: builds both arms
//   if (!add_baseline_arm(baseline, workload)) ...           // per case; false means that the case is new
//   observations.arms.reference.build = describe_build(...);       // with baseline.folders.reference.build
//   refuse_candidate_libraries(*observations.baseline().build, *observations.main().build);
//   add_baseline_facts(baseline, observations);              // after describe_source
//   observations.identity.shared_files = files_shared_by_case(...);  // once its libraries are known
//   redact(observations, redaction_for(baseline));

#include <set>

#include "evidence/base/json/value.hpp"
#include "evidence/observation/observations.hpp"
#include "harness/project/arms/cmake_build.hpp"
#include "harness/project/arms/selected_tests.hpp"
#include "harness/project/layouts/matched_layouts.hpp"
#include "harness/provenance/redaction.hpp"

namespace assay {

struct BaselineRequest {
  std::string against;        // a revision, a merge base (`origin/main...`) or a build folder
  fs::path build_folder;      // the candidate's
  std::string configuration;  // may be empty
  std::vector<std::string> targets;
  std::vector<fs::path> harness;      // files or folders: absolute, or relative to our working directory
  bool stable_layout = false;         // aligns both arms, even if the candidate's build folder does not
  std::optional<LayoutMode> layouts;  // absent matches them wherever both arms can be built for it
  std::int64_t seed = 0;              // of the layouts
  bool needs_own_targets = false;     // builds the user's folder, even if a copy is measured
  std::vector<TestSelection> tests;   // what they need in each arm is built too
};

struct BaselineTarget {
  std::string name;
  std::string candidate;
  std::optional<std::string> baseline;
  std::optional<std::string> own;

  void describe(auto& field) {
    field("name", name, "The CMake target.");
    field("candidate", candidate, "The file that it makes in the candidate's build.");
    field("baseline", baseline, "The same in the baseline's; absent if that has no such target.");
    field("own", own, "The same in the user's build folder, if the candidate is a copy of that.");
  }
};

// Where one arm's project lies.
struct ProjectFolders {
  std::string source;
  std::string build;
  std::string top;

  void describe(auto& field) {
    field("source", source, "The top of the CMake project.");
    field("build", build, "Its build folder.");
    field("top", top, "The top of its repository, or else its source folder.");
  }
};

// Two builds that are ready to be measured. Paths are absolute.
struct Baseline {
  std::string against;
  std::optional<std::string> commit;
  std::optional<bool> dirty;
  std::optional<std::string> diff_sha256;
  bool up_to_date = true;
  std::string configuration;
  PerArm<ProjectFolders> folders;
  std::vector<BaselineTarget> targets;
  std::optional<HarnessFacts> harness;
  std::optional<std::string> cache_entry;
  std::optional<std::string> cache_stamp;
  std::optional<ProjectFolders> user_folders;
  SharedFiles shared;
  std::vector<std::string> watched;
  std::optional<ProjectFolders> copied_tree;
  std::optional<std::string> copy_stamp;
  std::optional<LayoutRequest> layouts;
  std::optional<std::string> layout_obstacle;
  bool is_of_working_tree = false;

  // Throws Error if the target was not in the request.
  const BaselineTarget& target(const std::string& name) const;

  void describe(auto& field) {
    field("against", against, "The baseline as the user named it.");
    field("commit", commit, "The commit that it was built from.");
    field("dirty", dirty, "Whether a build folder's source differed from that commit.");
    field("diff_sha256", diff_sha256, "SHA-256 of that difference, if Assay built it from the working tree.");
    field("up_to_date", up_to_date, "Whether Assay built its targets.");
    field("configuration", configuration, "The candidate's build type.");
    field("baseline_folders", folders.reference, "The baseline's project.");
    field("candidate_folders", folders.subject, "The candidate's project.");
    field("targets", targets, "The targets that were asked for and make a file.");
    field("harness", harness, "The harness files, before and after they were laid over the baseline.");
    field("cache_entry", cache_entry, "The folder of the baseline cache that holds it.");
    field("cache_stamp", cache_stamp, "Changes when that folder is given other content.");
    field("user_folders", user_folders,
          "The project as the user has it, even if a copy is measured instead.");
    field("shared", shared, "What the baseline was built from in those folders.");
    field("watched", watched, "The files there that the baseline's processes should not open.");
    field("copied_tree", copied_tree,
          "The copy of the user's tree that the candidate was built from, if it was.");
    field("copy_stamp", copy_stamp, "Changes when that copy is given other content.");
    field("layouts", layouts, "Present if both arms can be linked in matched layouts.");
    field("layout_obstacle", layout_obstacle, "Why they cannot, if that was tried.");
    field("of_working_tree", is_of_working_tree, "Whether the baseline is a variant of the user's own tree.");
  }
};

// Builds the candidate: a copy of it in the cache if layouts are to be matched, else the user's own folder.
// Then checks out, configures and builds the baseline, or finds it in the cache. Says on standard error what
// takes time. Throws Error with the remedy; BuildFailure if an arm does not configure or build.
Baseline prepare_baseline(const BaselineRequest& request);

// The same for two commits: `request.against` and `candidate_commit`, both configured like the user's build
// folder, which is left as it is. Calls with one `series` build only what differs from the call before. A
// target that the candidate commit lacks is a BuildFailure.
Baseline prepare_commits(const BaselineRequest& request, const std::string& candidate_commit,
                         const std::string& series);

json::Value to_json(const Baseline& baseline);
Baseline baseline_from_json(const json::Value& value);

// Makes the workload name the files of the candidate's copy, which it must have, in place of the user's.
void move_to_copy(const Baseline& baseline, WorkloadFacts& workload);

// Fills `workload.baseline` from the candidate's command, variables, set-up and clean-up, after moving those
// to the candidate's copy if there is one. Files that the baseline lacks, such as untracked data, stay the
// candidate's. Returns false if the command needs a program that the baseline does not build.
bool add_baseline_arm(const Baseline& baseline, WorkloadFacts& workload);

// Adds the baseline's commit and harness to the identity. Throws Error if another run has since replaced or
// evicted the cached build.
void add_baseline_facts(const Baseline& baseline, Observations& observations);

// Throws Error if the baseline loads a library that is part of the candidate, as a copied program does
// through its RUNPATH. Takes facts from before redaction, of any two programs. If the candidate is a copy,
// what `own_build` makes is part of it too.
void refuse_candidate_libraries(const BuildFacts& baseline, const BuildFacts& candidate,
                                const std::optional<fs::path>& own_build = {});

// Throws Error if the candidate asked in vain for a library, by one of these file names, that the project
// makes and no measured target depends on. Both arms would run without it.
void refuse_unbuilt_libraries(const Baseline& baseline, const std::set<std::string>& missing);

// Both arms' folders, without secrets.
Redaction redaction_for(const Baseline& baseline);

}  // namespace assay
