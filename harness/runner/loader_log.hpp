#pragma once

// Which libraries a process opens with dlopen, from the log that the system's loader keeps on request.
// Writing it takes time, so it is for warm-ups.

#include <set>

#include "harness/os/launch.hpp"

namespace assay {

// Does nothing if the workload asks for such a log itself.
void ask_for_loader_log(const fs::path& log_folder, Launch& launch);

// The libraries that the process and its children opened, with those that they in turn need.
std::set<fs::path> libraries_in_loader_log(const fs::path& log_folder, const Launch& launch);

}  // namespace assay
