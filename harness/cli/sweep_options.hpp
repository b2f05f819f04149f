#pragma once

#include "evidence/observation/parameter.hpp"
#include "harness/cli/subcommand.hpp"

namespace assay {

// --parameter, after `own`.
std::vector<Option> with_sweep_options(std::vector<Option> own);

// One point of the grid.
struct SweptCommand {
  Arguments arguments;  // with each {NAME} filled in
  std::string name;     // `series` filled in, and the values that do not show in it
  std::string series;
  ParameterValues parameters;  // only those that this command uses, and as they may be stored
  ParameterValues point;       // the same with their secrets, which are in neither name
};

// Each operand is a command line, and becomes one command for each combination of the parameters that it or
// the options use; its `arguments` have that one operand. `names` is empty, or has a name for each operand.
// Throws Error on a malformed or unused parameter, an unknown {name}, or more than `most` commands.
std::vector<SweptCommand> expand_command_lines(const Arguments& arguments,
                                               const std::vector<std::string>& names, std::size_t most);

// The same where the operands are the words of one command, as after `--`.
std::vector<SweptCommand> expand_command_words(const Arguments& arguments, const std::string& name,
                                               std::size_t most);

}  // namespace assay
