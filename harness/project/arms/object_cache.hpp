#pragma once

// Objects that one build in the baseline cache has compiled, for any other to reuse.

#include "evidence/observation/workload.hpp"
#include "harness/os/tool.hpp"

namespace assay {

// Runs a compile of the build in `entry`, unless `objects` holds its result: one with the same preprocessed
// source and the same command, but for the entry's name. Preprocessing anew is what makes that exact,
// whichever header was added, moved or generated. A compile that may read or write anything else is always
// run.
ToolResult compile_or_reuse(const Command& command, const fs::path& entry, const fs::path& objects);

// Removes those that were used longest ago, until the rest fit.
void prune_objects(const fs::path& objects, double most_bytes);

}  // namespace assay
