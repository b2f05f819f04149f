#pragma once

#include "harness/workflow/program_cases.hpp"

namespace assay {

// Makes the program's cases comparisons with `baseline`, unless that lacks the program.
void compare_with(const Baseline& baseline, ProgramRequest& program);

// Builds `target` in both arms and makes it the program, in front of the arguments that its command holds.
// Throws Error if the baseline cannot be built or has no such target.
void compare_target_against(const BaselineRequest& request, const std::string& target,
                            ProgramRequest& program);

}  // namespace assay
