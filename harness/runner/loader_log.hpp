#pragma once

// Which libraries a process opens with dlopen, from the log that the system's loader keeps on request.
// Writing it takes time, so it is for warm-ups.

#include <set>

#include "harness/os/launch.hpp"

namespace assay {

// Does nothing if the workload asks for such a log itself.
void ask_for_loader_log(const fs::path& log_folder, Launch& launch);

// Of a process and its children.
struct OpenedLibraries {
  std::set<fs::path> files;       // with those that they in turn need
  std::set<std::string> missing;  // the file names of those that were asked for in vain
};

OpenedLibraries libraries_in_loader_log(const fs::path& log_folder, const Launch& launch);

}  // namespace assay
