#pragma once

#include "evidence/observation/build.hpp"
#include "harness/os/environment.hpp"
#include "harness/project/model/build_model.hpp"
#include "harness/project/model/cmake_cache.hpp"

namespace assay {

// The shared libraries that the dynamic loader picks for a program in this folder and environment, with
// links resolved. None of the program's own code runs.
std::vector<fs::path> libraries_loaded_by(const fs::path& program, const fs::path& loader,
                                          const fs::path& directory, const Environment& environment);

// The packages that the project found or fetched, and the static libraries that `targets` link.
std::vector<Dependency> find_dependencies(const CMakeCache& cache, const std::vector<ModelTarget>& targets);

}  // namespace assay
