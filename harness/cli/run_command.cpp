#include "harness/cli/case_command.hpp"
#include "harness/cli/measure_options.hpp"
#include "harness/cli/redirected_input.hpp"
#include "harness/cli/run_summary.hpp"
#include "harness/cli/test_options.hpp"
#include "harness/workflow/against.hpp"

namespace assay {

Subcommand run_command();

namespace {

void choose_command(const Arguments& arguments, ProgramRequest& program) {
  for (const char* option : {"--build", "--target", "--config"}) {
    if (arguments.has(option)) throw Error("{} goes with --tests", option);
  }
  const Command& words = arguments.operands;
  if (words.empty()) throw Error("say what to run: assay run [options] -- COMMAND...");
  WorkloadFacts& workload = program.shared.workload;
  // `assay run 'xz -6 file'` means what it does in `assay compare`.
  const bool is_line = words.size() == 1 && !find_program(words[0], workload.main.working_directory);
  workload.main.command = is_line          ? command_of_line(words[0], workload)
                          : workload.shell ? shell_command_of(words, workload)
                                           : words;
  if (const auto line = arguments.value("--profiled-command"))
    workload.profiled.command = command_of_line(*line, workload);
  complete_workload(arguments, workload.shell ? words : workload.main.command, program);
}

int run_workload(const Arguments& given) {
  if (given.has("--min-speedup")) throw Error("--min-speedup needs a baseline; use `assay compare`");
  Arguments arguments = given;
  const RedirectedInput input(arguments, arguments.has("--budget"));
  SuiteRequest request = suite_request_of(arguments);
  ProgramRequest& program = request.program;
  select_tests(arguments, arguments.operands, program);
  if (program.tests) {
    program.shared.build_folder = arguments.value("--build").value_or("build");
    program.shared.configuration = arguments.value("--config").value_or("");
    build_own_tests(arguments.values("--target"), program);
  } else {
    choose_command(arguments, program);
  }
  offer_command_line(run_command(), arguments, program);
  return run_and_summarise(request);
}

}  // namespace

Subcommand run_command() {
  return {
      "run", "Time a workload and say where the time goes, alternating unprofiled and profiled runs",
      "-- COMMAND...\n       assay run [options] -B BUILD --tests RE",
      with_measure_options(with_test_options({
          {"--profiled-command", "COMMAND", "Profile this instead, such as a build with the probe linked in"},
          {"--build", "BUILD", "The build folder whose tests are measured (build)", false, "-B"},
          {"--target", "TARGET", "Build this for the tests, and not the default target", true},
          {"--config", "NAME", "The configuration of a multi-config build (Release)"},
      })),
      run_workload};
}

}  // namespace assay
