#pragma once

// The programs that `assay rank` is given as its operands.

#include "harness/cli/sweep_options.hpp"
#include "harness/workflow/program_cases.hpp"

namespace assay {

// After `--` the operands are the words of one command, unless the first is plainly a whole line.
bool has_words_of_one_command(const Arguments& arguments);

// Each command at each point of the grid. Throws Error if --name is not given for all or none.
std::vector<SweptCommand> commands_to_rank(const Arguments& arguments);

ProgramRequest program_of_command(const SweptCommand& swept, bool are_words);

}  // namespace assay
