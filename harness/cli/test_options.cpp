#include "harness/cli/test_options.hpp"

#include "evidence/base/text.hpp"
#include "harness/workflow/test_cases.hpp"

namespace assay {

std::vector<Option> with_test_options(std::vector<Option> own) {
  own.insert(own.end(),
             {{"--tests", "RE", "Measure the CTest tests whose names match this POSIX extended regex"},
              {"--exclude-tests", "RE", "Leave out the tests that match this"},
              {"--test-labels", "RE", "Only the tests with a label that matches this"}});
  return own;
}

std::optional<TestSelection> test_selection_of(const Arguments& arguments) {
  if (const auto regex = arguments.value("--tests")) {
    return TestSelection{*regex, arguments.value("--exclude-tests"), arguments.value("--test-labels"),
                         !arguments.has("--target"), !arguments.has("--timeout")};
  }
  for (const char* option : {"--exclude-tests", "--test-labels"}) {
    if (arguments.has(option)) throw Error("{} goes with --tests; `--tests .` takes every test", option);
  }
  return std::nullopt;
}

void select_tests(const Arguments& arguments, const Command& command, ProgramRequest& program) {
  auto selection = test_selection_of(arguments);
  if (!selection) return;
  if (!command.empty())
    throw Error("a test has its own command, so '{}' does not go with --tests", printable(command[0]));
  for (const char* option : {"--working-directory", "--profiled-command"}) {
    if (arguments.has(option))
      throw Error("a test has its own command and folder, so {} does not go with --tests", option);
  }
  use_tests(std::move(*selection), program);
  program.shared.workload.name = arguments.value("--name").value_or("tests");
  program.prefix_names = arguments.has("--name");
}

}  // namespace assay
