#pragma once

#include "harness/workflow/program_cases.hpp"

namespace assay {

// Whether the workload names the folder, where building the target may make a file that it needs.
bool reads_from(const fs::path& build_folder, const WorkloadFacts& workload);

// Throws Error if the target is not a program: a library often has the project's name, and its program
// another. An unknown target is left for the build to report.
void refuse_other_than_program(const BaselineRequest& request, const std::string& name);

// Makes the program's cases comparisons with `baseline`, unless that lacks the program.
void compare_with(const Baseline& baseline, ProgramRequest& program);

// Makes `target` the program of both arms, in front of the arguments that its command holds and behind its
// emulator. Throws Error if the baseline has no such target.
void use_target(const Baseline& baseline, const std::string& target, ProgramRequest& program);

// Builds `target` in both arms, and uses it. Throws Error if the baseline cannot be built.
void compare_target_against(BaselineRequest request, const std::string& target, ProgramRequest& program);

// Builds what the program's tests need in both arms, and compares them. Throws Error likewise.
void compare_tests_against(BaselineRequest request, ProgramRequest& program);

// Builds what the program's tests need in its own build folder, after `targets`. Throws Error.
void build_own_tests(const std::vector<std::string>& targets, ProgramRequest& program);

// Once a run has measured all its cases.
void discard_layouts_of(const std::optional<Baseline>& baseline);

// Before a comparison is profiled: sees to it that the candidate's samples can be given lines. Does nothing
// if the measured pairs call for no profile.
void prepare_to_profile(const Baseline& baseline, const Observations& observations);

}  // namespace assay
