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

// What is looked for, and its words.
struct SoughtChange {
  Change change;
  const char* speed;
  const char* noun;
  const char* option;
  const char* not_shown;
  const char* first_seen;
};
constexpr SoughtChange kSoughtSlowdown{
    Change::slower,
    "slow",
    "slowdown",
    "--max-slowdown",
    "The bad revision is not shown to be slower than the good one beyond the tolerance.",
    "The tolerance is first exceeded"};
constexpr SoughtChange kSoughtGain{Change::faster,
                                   "fast",
                                   "gain",
                                   "--min-speedup",
                                   "The newer revision is not shown to have the claimed gain.",
                                   "The claimed gain is first reached"};

// Commits that each stay within the limit can cross it together.
void note_rest_of_change(const Record& whole, const Record& culprit, const std::string& commit,
                         const SoughtChange& sought) {
  const Worsening total = worsening_of(*whole.comparison);
  const Estimate own = worsening_of(*culprit.comparison).value;
  const double halfway = (total.none + total.value.estimate) / 2;
  if (sought.change == Change::slower ? !own.below(halfway) : !own.above(halfway)) return;
  fmt::print(
      "It accounts for less than half of the {}. Bisect from {} on, or with a larger {}, for the rest.\n",
      sought.noun, commit.substr(0, 10), sought.option);
}

// Returns the exit code.
int print_bisection(const Bisection& result, const SoughtChange& sought) {
  const int undecided = exit_code_of(Verdict::inconclusive);
  print_bisect_record(result.confirmation.value_or(result.whole));
  if (result.suspects.empty()) {
    fmt::print("\n{}\n", sought.not_shown);
    return result.whole.record.failure ? exit_code_of(Verdict::failed) : undecided;
  }
  if (result.suspects.size() > 1) {
    fmt::print("\nCommits were skipped, so the first {} commit is one of:\n", sought.speed);
    for (const Suspect& suspect : result.suspects) fmt::print("  {}\n", suspect.title);
    return undecided;
  }
  const Suspect& culprit = result.suspects.front();
  const Record& alone = result.confirmation->record;
  if (alone.failure || !alone.comparison || alone.comparison->change != sought.change) {
    fmt::print("\n{} at {}, which is not shown to be {} than the commit before it. The {} may be gradual.\n",
               sought.first_seen, culprit.title, name_of(sought.change), sought.noun);
    return undecided;
  }
  fmt::print("\nfirst {} commit: {}{}\n", sought.speed, culprit.commit,
             culprit.title.substr(culprit.title.find(' ')));
  note_rest_of_change(result.whole.record, alone, culprit.commit, sought);
  return 0;
}

int bisect_revisions(const Arguments& given) {
  Arguments arguments = given;
  const RedirectedInput input(arguments, true);
  try {
    return print_bisection(bisect(bisect_request_of(arguments)),
                           arguments.has("--min-speedup") ? kSoughtGain : kSoughtSlowdown);
  } catch (const Interrupted&) {
    throw Error("interrupted; the steps so far are recorded");
  }
}

}  // namespace

Subcommand bisect_command() {
  return {"bisect", "Find the commit that brought a slowdown or, with --min-speedup, a gain",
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
