#pragma once

#include "evidence/observation/source.hpp"
#include "harness/project/arms/cmake_build.hpp"
#include "harness/project/arms/selected_tests.hpp"

namespace assay {

// A build in the baseline cache that is configured like the candidate.
struct MirrorRequest {
  CMakeCache candidate;
  fs::path candidate_top;
  std::string configuration;
  std::vector<std::string> targets;
  std::optional<std::string> commit;    // absent builds the user's own tree, as it is
  std::optional<HarnessFacts> harness;  // laid over the commit
  bool stable_layout = false;
  // Its programs can be linked again in matched layouts, and it shares objects with the project's other such
  // builds. The user's own tree is then copied first.
  bool is_relinkable = false;
  // Requests with one lane share a folder whatever their commits, so that each builds only what changed.
  std::optional<std::string> lane;
  std::vector<TestSelection> tests;  // what they need is built too
  std::optional<std::string> name;   // for messages, in place of the commit's
};

struct Mirror {
  fs::path entry;
  fs::path top;
  fs::path source;
  fs::path build;
  fs::path objects;  // that it shares, if it is relinkable
  std::string stamp;
  std::optional<HarnessFacts> harness;
  std::map<std::string, fs::path> files;  // what each target makes; a target that does not exist is left out
  bool writes_into_source = false;  // of a copy of the user's tree: its build makes more than code there
};

// Checks out, configures and builds as much as the cache lacks. Throws BuildFailure.
Mirror build_mirror(const MirrorRequest& request);

// What `Mirror::stamp` is for the entry's present content; absent if it has none.
std::optional<std::string> stamp_of_entry(const fs::path& entry);

// What each target makes, of those that the model has.
std::map<std::string, fs::path> files_of_targets(const BuildModel& model,
                                                 const std::vector<std::string>& targets);

}  // namespace assay
