#pragma once

#include "evidence/base/error.hpp"
#include "harness/project/model/build_model.hpp"
#include "harness/project/model/cmake_cache.hpp"

namespace assay {

// A project did not configure or build. The message ends with what the tool said.
class BuildFailure : public Error {
 public:
  using Error::Error;
};

// The first error that a message quotes, without its file's folders. Absent if it quotes none.
std::optional<std::string> first_error_in(std::string_view message);

// Throws Error, with the remedy, if the folder is no CMake build folder or was moved.
CMakeCache require_build_folder(const fs::path& folder);

// `asked` if the build has it; else Release for a multi-config build, and the build type for others.
std::string choose_configuration(const CMakeCache& cache, const std::string& asked);

// Configures the folder again if CMake has not described it yet.
BuildModel require_build_model(const CMakeCache& cache, const std::string& configuration);

// Runs CMake for `what`, as in "configure the baseline". Throws BuildFailure.
void run_cmake(const std::vector<std::string>& command, const std::string& what);

// For `cmake --build`: a job for each usable core, unless CMAKE_BUILD_PARALLEL_LEVEL says how many.
std::vector<std::string> parallel_options();

// Builds the targets and only what they need; nothing if there are none. Throws BuildFailure.
void build_targets(const CMakeCache& cache, const std::string& configuration,
                   const std::vector<std::string>& targets, const std::string& whose);

// Describes the user's build folder. Throws Error naming the nearest target if one does not exist.
BuildModel model_with_targets(const fs::path& build_folder, const std::string& configuration,
                              const std::vector<std::string>& targets);

// The same after building the targets, so that no stale binary is measured.
BuildModel bring_up_to_date(const fs::path& build_folder, const std::string& configuration,
                            const std::vector<std::string>& targets);

// One line on standard error, for steps that take time.
void announce(const std::string& step);

}  // namespace assay
