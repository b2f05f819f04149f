#pragma once

#include <vector>

#include "evidence/base/files.hpp"

namespace assay {

struct CompileGroup {
  std::string language;
  std::vector<std::string> flags;  // definitions, include folders, then options
  std::size_t sources = 0;
};

struct ModelTarget {
  std::string name;
  std::string type;  // EXECUTABLE, STATIC_LIBRARY, ...
  std::optional<fs::path> artifact;
  fs::path folder;  // in the build folder
  std::vector<CompileGroup> compile_groups;
  std::vector<std::string> link_flags;  // with the libraries, whose paths are absolute
  std::vector<std::string> dependencies;
  bool runs_commands = false;         // has custom commands, which may read what they do not declare
  std::vector<std::string> emulator;  // as far as CMake says
  fs::path source_folder;             // of the CMakeLists.txt that defines it
  std::vector<fs::path> sources;

  bool is_library() const { return type.ends_with("_LIBRARY"); }
};

// One configuration of a build folder, as CMake's File API describes it. Targets are read when asked for.
class BuildModel {
 public:
  // Absent if CMake has not described this folder and configuration. An empty `configuration` takes the
  // first. Throws Error if the description is malformed.
  static std::optional<BuildModel> read(const fs::path& build_folder, const std::string& configuration);

  const std::string& configuration() const { return configuration_; }
  const std::vector<std::string>& configurations() const { return configurations_; }
  std::vector<std::string> target_names() const;
  std::optional<ModelTarget> target(const std::string& name) const;
  std::optional<ModelTarget> target_that_builds(const fs::path& file) const;

  // Programs, shared libraries and modules. Each has an artifact.
  std::vector<ModelTarget> linked_targets() const;

  // `root`, then each library of the project that it needs, directly or not.
  std::vector<ModelTarget> with_libraries(ModelTarget root) const;

  // Whether building these runs any custom command.
  bool runs_commands_for(std::vector<std::string> names) const;

 private:
  struct Listing {
    std::string name;
    std::string id;
    fs::path file;
  };

  ModelTarget load(const Listing& listing) const;

  fs::path source_folder_;
  fs::path build_folder_;
  std::string configuration_;
  std::vector<std::string> configurations_;
  std::vector<Listing> targets_;
};

// Asks CMake to describe the build folder from its next configure on.
void request_build_model(const fs::path& build_folder);

// Configures the folder again if a description was asked for and is still missing. Before CMake 3.27 that is
// so after a project's first configure, which cannot ask in time.
void answer_build_model_request(const fs::path& build_folder);

}  // namespace assay
