#pragma once

#include "harness/os/environment.hpp"

namespace assay {

// Puts `library` in front of LD_PRELOAD, and so before an allocator that the user preloads.
void add_preload(const fs::path& library, Environment& environment);

}  // namespace assay
