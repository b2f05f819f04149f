#pragma once

#include "evidence/base/files.hpp"
#include "evidence/observation/layouts.hpp"

namespace assay {

// Adds to `layout` the functions that both files have, and those of them that start at different places in a
// page.
void check_addresses(const PerArm<fs::path>& files, LinkedLayout& layout);

}  // namespace assay
