#include "harness/cli/accept_options.hpp"
#include "harness/cli/case_command.hpp"
#include "harness/cli/measure_options.hpp"
#include "harness/cli/redirected_input.hpp"
#include "harness/cli/run_summary.hpp"
#include "harness/cli/test_options.hpp"
#include "harness/workflow/against.hpp"

namespace assay {

Subcommand compare_command();

namespace {

void compare_command_lines(const Arguments& arguments, ProgramRequest& program) {
  for (const char* option : {"--build", "--target", "--config", "--stable-layout", "--only-affected",
                             "--tests", "--exclude-tests", "--test-labels"}) {
    if (arguments.has(option)) throw Error("{} goes with --against", option);
  }
  if (program.shared.plan.layouts == LayoutMode::matched)
    throw Error("two finished programs are compared as they are; --layouts matched goes with --against");
  WorkloadFacts& workload = program.shared.workload;
  const Command& words = arguments.operands;
  if (program.paired_cases && !words.empty() && (arguments.has_separator || words.size() == 1)) {
    workload.main.command = arguments.has_separator ? words : command_of_line(words[0], workload);
    workload.baseline.command = workload.main.command;
    return complete_workload(arguments, workload.main.command, program);
  }
  if (words.size() > 2)
    throw Error("give two commands, each in quotes. To put more in order: assay rank 'A' 'B' 'C'");
  if (words.size() != 2) {
    throw Error("give two commands, each in quotes: assay compare [options] 'BASELINE' 'CANDIDATE'");
  }
  workload.baseline.command = command_of_line(arguments.operands[0], workload);
  workload.main.command = command_of_line(arguments.operands[1], workload);
  complete_workload(arguments, workload.shell ? Command{arguments.operands[1]} : workload.main.command,
                    program);
}

BaselineRequest arms_asked_for(const Arguments& arguments, std::vector<std::string> targets,
                               const CaseRequest& shared) {
  return {*arguments.value("--against"),
          arguments.value("--build").value_or("build"),
          arguments.value("--config").value_or(""),
          std::move(targets),
          shared.harness,
          arguments.has("--stable-layout"),
          shared.plan.layouts,
          shared.plan.seed};
}

void compare_with_baseline(const Arguments& arguments, ProgramRequest& program) {
  select_tests(arguments, arguments.operands, program);
  if (program.tests)
    return compare_tests_against(arms_asked_for(arguments, arguments.values("--target"), program.shared),
                                 program);

  const auto target = arguments.value("--target");
  if (!target)
    throw Error("--against needs the CMake target to measure, or tests: --target NAME or --tests RE");
  program.shared.workload.main.command = arguments.operands;
  compare_target_against(arms_asked_for(arguments, {*target}, program.shared), *target, program);
  Command named = program.shared.workload.main.command;
  named.erase(named.begin(), named.end() - std::ssize(arguments.operands));
  named.insert(named.begin(), *target);
  complete_workload(arguments, named, program);
}

void pair_cases(const Arguments& arguments, ProgramRequest& program) {
  const auto baseline = arguments.value("--baseline-case");
  const auto candidate = arguments.value("--candidate-case");
  if (!baseline && !candidate) return;
  if (!baseline || !candidate) throw Error("--baseline-case and --candidate-case go together");
  if (arguments.has("--tests")) throw Error("two tests are compared by `assay rank --tests RE`");
  if (arguments.has("--only-affected")) throw Error("two cases always differ, so --only-affected has no use");
  program.only_affected = false;
  program.paired_cases = {*baseline, *candidate};
}

int compare_workloads(const Arguments& given) {
  Arguments arguments = given;
  const RedirectedInput input(arguments, true);
  SuiteRequest request = suite_request_of(arguments);
  request.program.only_affected = wants_only_affected(arguments);
  pair_cases(arguments, request.program);
  const AcceptRequest accept = accept_request_of(arguments);
  const CaseRequest& shared = request.program.shared;
  if (arguments.has("--against")) check_acceptances(accept, arms_asked_for(arguments, {}, shared));
  (arguments.has("--against") ? compare_with_baseline : compare_command_lines)(arguments, request.program);
  if (request.program.paired_cases && request.program.shared.workload.kind == WorkloadKind::command)
    throw Error("a command has no cases; add --gbench, --catch2 or --nanobench");
  request.review = review_change(accept, shared.baseline, redaction_of(shared));
  offer_command_line(compare_command(), arguments, request.program);
  return run_and_summarise(request);
}

}  // namespace

Subcommand compare_command() {
  return {
      "compare", "Say whether a candidate is slower than a baseline, and where",
      "'BASELINE' 'CANDIDATE'\n       assay compare [options] --against REV -B BUILD --target TARGET [-- "
      "ARGUMENT...]\n       assay compare [options] --against REV -B BUILD --tests RE\n       assay compare "
      "[options] --baseline-case A --candidate-case B -- PROGRAM...",
      with_measure_options(with_test_options(with_accept_options({
          {"--against", "REV", "The baseline: a git revision, a merge base (main...) or a build folder"},
          {"--build", "BUILD", "The candidate's build folder (build)", false, "-B"},
          {"--target", "TARGET",
           "The CMake target to build and run in both; with --tests, one to build in place of the default",
           true},
          {"--config", "NAME", "The configuration of a multi-config build (Release)"},
          {"--baseline-case", "NAME", "The case or family that the baseline runs, if the arms are two cases"},
          {"--candidate-case", "NAME",
           "The one that the candidate runs; families are paired by their arguments"},
          {"--stable-layout", "",
           "Align functions and object files in both builds, so that moving code matters less"},
          {"--only-affected", "",
           "Measure only the cases that reach changed code, data or files (ASSAY_ONLY_AFFECTED=1)"},
      }))),
      compare_workloads};
}

}  // namespace assay
