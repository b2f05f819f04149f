#pragma once

#include "harness/provenance/sampled_arm.hpp"

namespace assay {

// Fills what the arms' source files say of each row's function: `source_touched`, `former_symbol` and the
// edited lines. Needs `defined_in_both`.
void compare_sources(const PerArm<SampledArm>& arms, std::vector<ComparedFunction>& rows);

// The lines of the definition `after` that `before` lacks, counted from 0, but for blank ones, comments and
// lone braces. Lines that were only taken out count as an edit of the line that follows them.
std::vector<int> edited_lines_of(std::string_view before, std::string_view after);

}  // namespace assay
