#include "harness/cli/measure_options.hpp"
#include "harness/cli/run_summary.hpp"

namespace assay {
namespace {

int run_workload(const Arguments& arguments) {
  if (arguments.operands.empty()) throw Error("say what to run: assay run [options] -- COMMAND...");
  SuiteRequest request = suite_request_of(arguments);
  WorkloadFacts& workload = request.program.shared.workload;
  workload.main.command = arguments.operands;
  // `assay run 'xz -6 file'` means what it does in `assay compare`.
  if (workload.main.command.size() == 1 &&
      !find_program(workload.main.command[0], workload.main.working_directory)) {
    workload.main.command = command_of_line(workload.main.command[0]);
  }
  if (const auto line = arguments.value("--profiled-command"))
    workload.profiled.command = command_of_line(*line);
  complete_workload(arguments, workload.main.command, request.program);
  return run_and_summarise(request);
}

}  // namespace

Subcommand run_command() {
  return {"run", "Time a workload and say where the time goes, alternating unprofiled and profiled runs",
          "-- COMMAND...",
          with_measure_options({{"--profiled-command", "COMMAND",
                                 "Profile this instead, such as a build with the probe linked in"}}),
          run_workload};
}

}  // namespace assay
