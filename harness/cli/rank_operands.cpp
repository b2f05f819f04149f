#include "harness/cli/rank_operands.hpp"

#include "evidence/base/text.hpp"
#include "evidence/studies/ranking/ranking.hpp"
#include "harness/cli/measure_options.hpp"

namespace assay {

bool has_words_of_one_command(const Arguments& arguments) {
  if (!arguments.has_separator || arguments.operands.empty()) return false;
  const std::string& first = arguments.operands[0];
  return !contains(first, " ") || find_program(first, arguments.value("--working-directory").value_or("."));
}

std::vector<SweptCommand> commands_to_rank(const Arguments& arguments) {
  const std::vector<std::string> names = arguments.values("--name");
  const bool are_words = has_words_of_one_command(arguments);
  const std::int64_t commands = are_words ? 1 : std::ssize(arguments.operands);
  if (!names.empty() && std::ssize(names) != commands) {
    throw Error("give --name once for each command, or not at all: there are {} and {}",
                counted(std::ssize(names), "name"), counted(commands, "command"));
  }
  return are_words
             ? expand_command_words(arguments, arguments.value("--name").value_or(""), kMostAlternatives)
             : expand_command_lines(arguments, names, kMostAlternatives);
}

ProgramRequest program_of_command(const SweptCommand& swept, bool are_words) {
  ProgramRequest program = suite_request_of(swept.arguments).program;
  WorkloadFacts& workload = program.shared.workload;
  const Command& operands = swept.arguments.operands;
  workload.main.command = !are_words       ? command_of_line(operands.at(0), workload)
                          : workload.shell ? shell_command_of(operands, workload)
                                           : operands;
  complete_workload(swept.arguments, workload.main.command, program);
  return program;
}

}  // namespace assay
