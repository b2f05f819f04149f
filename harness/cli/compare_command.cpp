#include "harness/cli/measure_options.hpp"
#include "harness/cli/run_summary.hpp"
#include "harness/workflow/against.hpp"

namespace assay {
namespace {

void compare_command_lines(const Arguments& arguments, ProgramRequest& program) {
  for (const char* option : {"--build", "--target", "--config", "--stable-layout"}) {
    if (arguments.has(option)) throw Error("{} goes with --against", option);
  }
  if (program.shared.plan.layouts == LayoutMode::matched)
    throw Error("two finished programs are compared as they are; --layouts matched goes with --against");
  if (arguments.operands.size() != 2) {
    throw Error("give two commands, each in quotes: assay compare [options] 'BASELINE' 'CANDIDATE'");
  }
  WorkloadFacts& workload = program.shared.workload;
  workload.baseline.command = command_of_line(arguments.operands[0]);
  workload.main.command = command_of_line(arguments.operands[1]);
  complete_workload(arguments, workload.main.command, program);
}

void compare_target(const Arguments& arguments, ProgramRequest& program) {
  const auto target = arguments.value("--target");
  if (!target) throw Error("--against needs the CMake target to measure: --target NAME");
  program.shared.workload.main.command = arguments.operands;
  compare_target_against({*arguments.value("--against"),
                          arguments.value("--build").value_or("build"),
                          arguments.value("--config").value_or(""),
                          {*target},
                          program.shared.harness,
                          arguments.has("--stable-layout"),
                          program.shared.plan.layouts,
                          program.shared.plan.seed},
                         *target, program);
  Command named = program.shared.workload.main.command;
  named[0] = *target;
  complete_workload(arguments, named, program);
}

int compare_workloads(const Arguments& arguments) {
  SuiteRequest request = suite_request_of(arguments);
  (arguments.has("--against") ? compare_target : compare_command_lines)(arguments, request.program);
  return run_and_summarise(request);
}

}  // namespace

Subcommand compare_command() {
  return {"compare", "Say whether a candidate is slower than a baseline, and where",
          "'BASELINE' 'CANDIDATE'\n       assay compare [options] --against REV -B BUILD --target TARGET [-- "
          "ARGUMENT...]",
          with_measure_options({
              {"--against", "REV", "The baseline: a git revision, a merge base (main...) or a build folder"},
              {"--build", "BUILD", "The candidate's build folder (build)", false, "-B"},
              {"--target", "TARGET", "The CMake target to build and run in both"},
              {"--config", "NAME", "The configuration of a multi-config build (Release)"},
              {"--stable-layout", "",
               "Align functions and object files in both builds, so that moving code matters less"},
          }),
          compare_workloads};
}

}  // namespace assay
