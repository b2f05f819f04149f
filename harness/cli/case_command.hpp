#pragma once

// Gives a program's cases the commands that measure each alone: the user's own, without what selects other
// cases or says where the results go.

#include "harness/cli/subcommand.hpp"
#include "harness/workflow/program_cases.hpp"

namespace assay {

// For `assay compare` and `assay run`, once the program's workload is complete.
void offer_command_line(const Subcommand& subcommand, const Arguments& arguments, ProgramRequest& program);

// For a registration, once it has its name. `overrides` is what ASSAY_OPTIONS holds, in that grammar.
void offer_ctest_command(const Subcommand& grammar, const Arguments& overrides, ProgramRequest& program);

}  // namespace assay
