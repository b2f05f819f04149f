#pragma once

#include "evidence/observation/build.hpp"
#include "harness/os/environment.hpp"
#include "harness/provenance/run_notes.hpp"

namespace assay {

struct BuildQuery {
  fs::path executable;                   // absolute, or relative to the working directory
  fs::path working_directory;            // empty means ours
  Environment environment;               // the workload's: it decides which libraries are loaded
  std::optional<fs::path> build_folder;  // absent looks for one above the executable
  std::string configuration;             // empty looks in each
};

// Describes any program, without running it. What cannot be found out stays absent. Throws Error only if the
// program itself cannot be read.
BuildFacts describe_build(const BuildQuery& query);

// The same, once for a run, unless the program or a library of it changes meanwhile.
BuildFacts describe_build(const BuildQuery& query, const RunNotes& notes);

// Adds a library that the program loads, unless it is listed already.
void add_library(const fs::path& file, BuildFacts& build);

// The top of the project that a CMake build folder builds; absent if it is no build folder.
std::optional<fs::path> source_folder_of(const fs::path& build_folder);

// The nearest CMake build folder that is, or is above, `file`.
std::optional<fs::path> enclosing_build_folder(const fs::path& file);

}  // namespace assay
