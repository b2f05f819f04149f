#include "evidence/gate/assessment.hpp"
#include "evidence/report/text_report.hpp"
#include "harness/cli/measure_options.hpp"
#include "harness/cli/redirected_input.hpp"
#include "harness/cli/run_summary.hpp"
#include "harness/cli/test_options.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/workflow/bisect/bisect.hpp"

namespace assay {
namespace {

BisectRequest bisect_request_of(const Arguments& arguments) {
  const auto target = arguments.value("--target");
  if (arguments.operands.size() < 2 || (!target && !arguments.has("--tests"))) {
    throw Error("give two revisions and a target: assay bisect GOOD BAD -B BUILD --target TARGET");
  }
  BisectRequest request{.bad = arguments.operands[1], .suite = suite_request_of(arguments)};
  CaseRequest& shared = request.suite.program.shared;
  shared.workload.main.command.assign(arguments.operands.begin() + 2, arguments.operands.end());
  select_tests(arguments, Command(shared.workload.main.command), request.suite.program);
  const auto& tests = request.suite.program.tests;
  request.builds = {.against = arguments.operands[0],
                    .build_folder = arguments.value("--build").value_or("build"),
                    .configuration = arguments.value("--config").value_or(""),
                    .targets = tests ? arguments.values("--target") : std::vector{*target},
                    .harness = shared.harness,
                    .stable_layout = arguments.has("--stable-layout"),
                    .layouts = shared.plan.layouts,
                    .seed = shared.plan.seed};
  if (tests) request.builds.tests = {*tests};

  Command named = shared.workload.main.command;
  named.insert(named.begin(), target.value_or(""));
  request.complete_workload = [&arguments, named](ProgramRequest& program) {
    complete_workload(arguments, named, program);
  };
  request.on_step = [](const std::string& line) {
    fmt::print("{}\n", line);
    std::fflush(stdout);
  };
  return request;
}

void print_bisect_record(const Evidence& evidence) {
  const ReportOptions options = terminal_options();
  fmt::print("\n{}{}", case_text(evidence.record, Detail::glance, options),
             location_line(evidence.folder.string(), options));
}

// Commits that each stay within the tolerance can cross it together.
void note_other_slowdowns(const Record& whole, const Record& culprit, const std::string& commit) {
  const Worsening total = worsening_of(*whole.comparison);
  if (!worsening_of(*culprit.comparison).value.below((total.none + total.value.estimate) / 2)) return;
  fmt::print(
      "It accounts for less than half of the slowdown. Bisect from {} on, or with a larger "
      "--max-slowdown, for the rest.\n",
      commit.substr(0, 10));
}

// Returns the exit code.
int print_bisection(const Bisection& result) {
  const int undecided = exit_code_of(Verdict::inconclusive);
  print_bisect_record(result.confirmation.value_or(result.whole));
  if (result.suspects.empty()) {
    fmt::print("\nThe bad revision is not shown to be slower than the good one beyond the tolerance.\n");
    return result.whole.record.failure ? exit_code_of(Verdict::failed) : undecided;
  }
  if (result.suspects.size() > 1) {
    fmt::print("\nCommits were skipped, so the first slow commit is one of:\n");
    for (const Suspect& suspect : result.suspects) fmt::print("  {}\n", suspect.title);
    return undecided;
  }
  const Suspect& culprit = result.suspects.front();
  const Record& alone = result.confirmation->record;
  if (alone.failure || !alone.comparison || alone.comparison->change != Change::slower) {
    fmt::print(
        "\nThe tolerance is first exceeded at {}, which is not shown to be slower than the commit before "
        "it. The slowdown may be gradual.\n",
        culprit.title);
    return undecided;
  }
  fmt::print("\nfirst slow commit: {}{}\n", culprit.commit, culprit.title.substr(culprit.title.find(' ')));
  note_other_slowdowns(result.whole.record, alone, culprit.commit);
  return 0;
}

int bisect_revisions(const Arguments& given) {
  Arguments arguments = given;
  const RedirectedInput input(arguments, true);
  try {
    return print_bisection(bisect(bisect_request_of(arguments)));
  } catch (const Interrupted&) {
    throw Error("interrupted; the steps so far are recorded");
  }
}

}  // namespace

Subcommand bisect_command() {
  return {"bisect", "Find the commit that brought a slowdown",
          "GOOD BAD -B BUILD --target TARGET [-- ARGUMENT...]\n       assay bisect [options] GOOD BAD -B "
          "BUILD --tests RE",
          with_measure_options(with_test_options({
              {"--build", "BUILD", "The build folder whose options every commit is built with (build)", false,
               "-B"},
              {"--target", "TARGET",
               "The CMake target to build and run; with --tests, one to build in place of the default", true},
              {"--config", "NAME", "The configuration of a multi-config build (Release)"},
              {"--stable-layout", "",
               "Align functions and object files in every build, so that moving code matters less"},
          })),
          bisect_revisions};
}

}  // namespace assay
