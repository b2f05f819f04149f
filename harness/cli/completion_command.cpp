#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "harness/cli/completion.hpp"
#include "harness/cli/help.hpp"

namespace assay {
namespace {

int print_completion(const Arguments& arguments) {
  const std::string shell = arguments.operands.size() == 1 ? arguments.operands[0] : "";
  if (shell == "bash") {
    fmt::print("{}", bash_completion(listed_subcommands()));
  } else if (shell == "zsh") {
    fmt::print("{}", zsh_completion(listed_subcommands()));
  } else if (shell == "fish") {
    fmt::print("{}", fish_completion(listed_subcommands()));
  } else {
    throw Error("`assay completion` needs the name of one shell: bash, zsh or fish");
  }
  return 0;
}

}  // namespace

Completion completion_of_value(const Option& option) {
  using Kind = Completion::Kind;
  const std::string& value = option.value_name;
  if (!option.choices.empty()) return {Kind::choices, replace_all(option.choices, ",", "")};
  if (value == "FILE" || value == "PATH") return {Kind::files};
  if (value == "DIR" || value == "BUILD") return {Kind::folders};
  if (value == "COMMAND") return {Kind::commands};
  if (value == "REV") return {Kind::revisions};
  return {};
}

Completion completion_of_operands(const Subcommand& subcommand) {
  using Kind = Completion::Kind;
  const std::string& operands = subcommand.operands;
  if (operands.empty()) return {};
  if (operands.find_first_not_of("abcdefghijklmnopqrstuvwxyz|") == std::string::npos) {
    return {Kind::choices, replace_all(operands, "|", " ")};
  }
  if (operands.starts_with("-- COMMAND")) return {Kind::commands};
  if (operands.starts_with("GOOD BAD")) return {Kind::revisions};
  return {Kind::files};
}

Subcommand completion_command() {
  return {.name = "completion",
          .summary = "Print the script that completes commands and options in a shell",
          .operands = "bash|zsh|fish",
          .run = print_completion};
}

}  // namespace assay
