#include "harness/cli/case_command.hpp"

#include <algorithm>
#include <cerrno>

#include "evidence/base/error.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/installation.hpp"
#include "harness/project/arms/cmake_build.hpp"
#include "harness/provenance/build.hpp"
#include "harness/provenance/redaction.hpp"
#include "harness/provenance/secrets.hpp"
#include "harness/runner/adapters/case_filter.hpp"

namespace assay {
namespace {

bool bears_on_one_case(const std::string& option) {
  constexpr std::array kOthers{"--filter", "--suite-time",  "--jobs",        "--only-affected", "--out",
                               "--issue",  "--description", "--store-patch", "--store-source"};
  return std::ranges::count(kOthers, option) == 0;
}

// A secret is looked for in a command's own words, before anything quotes them.
std::string line_without_secrets(const std::string& line, const WorkloadFacts& workload) {
  if (workload.shell) return line;
  const Command words = split_shell_words(line);
  const Command hidden = without_secrets(words, workload);
  return hidden == words ? line : quote_shell_words(hidden);
}

std::string value_to_repeat(const std::string& option, const std::string& value,
                            const WorkloadFacts& workload) {
  if (option == "--secret-environment") return value.substr(0, value.find('='));
  const bool is_command = option == "--setup" || option == "--cleanup" || option == "--profiled-command";
  return is_command ? line_without_secrets(value, workload) : value;
}

Command options_for_one_case(const Subcommand& grammar, const Arguments& arguments,
                             const WorkloadFacts& workload) {
  Command words;
  for (const Option& option : grammar.options) {
    if (!bears_on_one_case(option.name)) continue;
    for (const std::string& value : arguments.values(option.name)) {
      if (option.value_name.empty()) {
        words.push_back(option.name);
      } else if (value.starts_with('-')) {
        words.push_back(option.name + "=" + value);
      } else {
        words.push_back(option.short_name.empty() ? option.name : option.short_name);
        words.push_back(value_to_repeat(option.name, value, workload));
      }
    }
  }
  return words;
}

// A secret that was given with its value has to come from the reader's environment.
std::map<std::string, std::string> secrets_to_ask_for(const Arguments& arguments) {
  std::map<std::string, std::string> variables;
  for (const std::string& setting : arguments.values("--secret-environment")) {
    if (contains(setting, "=")) variables[setting.substr(0, setting.find('='))] = kHiddenSecret;
  }
  return variables;
}

bool spells_out_an_arm(const std::string& operand, const WorkloadFacts& workload) try {
  const Command words = split_shell_words(operand);
  return words == workload.main.command || words == workload.baseline.command;
} catch (const Error&) {
  return false;
}

Command operands_to_repeat(const Arguments& arguments, const WorkloadFacts& workload) {
  Command operands = arguments.operands;
  for (std::string& operand : operands) {
    if (spells_out_an_arm(operand, workload)) operand = line_without_secrets(operand, workload);
  }
  if (arguments.has_separator && !operands.empty()) operands.insert(operands.begin(), "--");
  return operands;
}

std::string name_of_this_program() {
  const auto on_path = find_program("assay");
  return on_path && resolved(*on_path) == resolved(own_executable()) ? "assay" : program_invocation_name;
}

// From where the user stands to one of the project's folders. Absent if it would spell out much of where the
// project lies on this machine, which no record tells.
std::optional<fs::path> way_to(const fs::path& folder, const fs::path& start,
                               const std::optional<fs::path>& source) {
  constexpr std::ptrdiff_t kMostNames = 2;
  const fs::path way = resolved(folder).lexically_relative(start);
  const bool stays_in_source =
      source && is_within(start, resolved(*source)) && is_within(resolved(folder), resolved(*source));
  const auto names = std::count_if(way.begin(), way.end(), [](const fs::path& step) { return step != ".."; });
  return stays_in_source || names <= kMostNames ? std::optional(way) : std::nullopt;
}

// Redaction would give these folders names that no shell knows.
void start_paths_at(const fs::path& start, const Redaction& redaction, Command& words) {
  std::vector<FolderRename> renames;
  for (const auto& folders :
       {redaction.main, redaction.baseline, redaction.also_main, redaction.also_baseline}) {
    for (const auto& folder : {folders.source, folders.build}) {
      const auto way = folder ? way_to(*folder, start, folders.source) : std::nullopt;
      if (way)
        renames.push_back({resolved(*folder), *way == "." ? kStartFolderMark : kStartFolderMark / *way});
    }
  }
  for (std::string& word : words) word = rename_folders(word, renames);
}

// CTest changes folders, and leaves the shell's variable as it was.
fs::path folder_of_ctest_user(const fs::path& otherwise) {
  const fs::path folder = environment_variable("PWD").value_or("");
  return resolved(folder.is_absolute() && is_present(folder) ? folder : otherwise);
}

std::string filter_for_case(const std::string& name, const WorkloadFacts& workload) {
  const std::string hidden = without_secrets({name}, workload).front();
  return replace_all(filter_for_exactly(hidden), R"(\$\{SECRET})", kHiddenSecret);
}

}  // namespace

void offer_command_line(const Subcommand& subcommand, const Arguments& arguments, ProgramRequest& program) {
  const WorkloadFacts& workload = program.shared.workload;
  Command front{name_of_this_program(), subcommand.name};
  std::ranges::move(options_for_one_case(subcommand, arguments, workload), std::back_inserter(front));
  Command operands = operands_to_repeat(arguments, workload);
  const Redaction redaction = redaction_of(program.shared);
  for (Command* words : {&front, &operands}) start_paths_at(resolved("."), redaction, *words);
  const bool has_cases = program.tests || workload.kind != WorkloadKind::command;
  program.command_for_case = [=, secrets = secrets_to_ask_for(arguments)](const std::string& name) {
    CaseCommand command{secrets, front};
    if (has_cases) command.words.insert(command.words.end(), {"--filter", filter_for_case(name, workload)});
    command.words.insert(command.words.end(), operands.begin(), operands.end());
    return command;
  };
}

void offer_ctest_command(const Subcommand& grammar, const Arguments& overrides, ProgramRequest& program) {
  const Command options = options_for_one_case(grammar, overrides, program.shared.workload);
  program.command_for_case = [options, secrets = secrets_to_ask_for(overrides),
                              unoffered = program](const std::string& name) {
    const CaseRequest& shared = unoffered.shared;
    const fs::path& build = shared.build_folder.value();
    const auto source = source_folder_of(build);
    const fs::path start = folder_of_ctest_user(source.value_or(build));
    CaseCommand command{secrets, {"ctest", "--test-dir", way_to(build, start, source).value_or(build)}};
    if (require_build_folder(build).is_multi_config())
      command.words.insert(command.words.end(), {"-C", shared.configuration});
    command.words.insert(command.words.end(),
                         {"-R", filter_for_case(full_case_name(unoffered, name), shared.workload)});

    if (const auto against = environment_variable("ASSAY_BASELINE")) {
      const auto way = against->starts_with('/') ? way_to(*against, start, source) : std::nullopt;
      command.environment["ASSAY_BASELINE"] = way ? (kStartFolderMark / *way).string() : *against;
    }
    if (!options.empty())
      command.environment["ASSAY_OPTIONS"] = quote_shell_words(without_secrets(options, shared.workload));
    return command;
  };
}

}  // namespace assay
