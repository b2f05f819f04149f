#pragma once

#include "harness/cli/subcommand.hpp"
#include "harness/workflow/program_cases.hpp"

namespace assay {

// The options that select CTest tests, after `own`.
std::vector<Option> with_test_options(std::vector<Option> own);

// From those options; absent without --tests. Throws Error if the others are given without it.
std::optional<TestSelection> test_selection_of(const Arguments& arguments);

// Makes the program stand for the tests that a command line selects, if it selects any. `command` is what it
// gives as a workload besides. Throws Error if the two exclude each other.
void select_tests(const Arguments& arguments, const Command& command, ProgramRequest& program);

}  // namespace assay
