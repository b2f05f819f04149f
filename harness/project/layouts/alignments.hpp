#pragma once

#include "evidence/base/files.hpp"
#include "harness/project/layouts/link_map.hpp"

namespace assay {

// Gives each section that lacks an alignment the one that its object asks for. Where that is unreadable, it
// gets the most that its address allows. Files are named from `directory`.
void add_alignments(const fs::path& directory, std::vector<InputSection>& sections);

// Whether the file is an object that GCC compiles only when it is linked.
bool holds_intermediate_code(const fs::path& object);

}  // namespace assay
