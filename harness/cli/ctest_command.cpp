// `assay ctest`: what the tests that the CMake functions register run. It is no part of the public interface.

#include <algorithm>

#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"
#include "evidence/report/review_text.hpp"
#include "evidence/report/text_report.hpp"
#include "harness/cli/accept_options.hpp"
#include "harness/cli/case_command.hpp"
#include "harness/cli/measure_options.hpp"
#include "harness/cli/run_summary.hpp"
#include "harness/cli/test_options.hpp"
#include "harness/os/installation.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/runner/shell_line.hpp"
#include "harness/workflow/benchmark_library.hpp"
#include "harness/workflow/ctest/ctest_job.hpp"
#include "harness/workflow/ctest/ctest_manifest.hpp"
#include "harness/workflow/ctest/ctest_retries.hpp"
#include "harness/workflow/ctest/ctest_script.hpp"
#include "harness/workflow/test_cases.hpp"

namespace assay {
namespace {

void read_commands(const Arguments& arguments, ProgramRequest& program) {
  WorkloadFacts& workload = program.shared.workload;
  const auto read_helper = [&](const char* option, std::optional<Command>& helper) {
    if (arguments.has(option))
      helper = workload.shell ? through_shell(arguments.values(option)) : arguments.values(option);
  };
  read_helper("--setup-word", workload.setup);
  read_helper("--cleanup-word", workload.cleanup);
  if (auto tests = test_selection_of(arguments)) {
    if (!arguments.operands.empty())
      throw Error("--tests does not go with this registration; use assay_add_tests");
    return use_tests(std::move(*tests), program);
  }
  workload.main.command =
      workload.shell ? shell_command_of(arguments.operands, workload) : arguments.operands;
  if (!arguments.has("--benchmarks")) return;
  const std::string benchmarks = arguments.value("--emulated").value_or(arguments.operands.at(0));
  workload.kind = benchmark_library_of(benchmarks).value_or(WorkloadKind::gbench);
}

// Where a keyword and ASSAY_OPTIONS exclude each other, the variable holds. But it never switches off a
// claim.
void settle_overridden(const Arguments& registered, const Arguments& overrides, Arguments& all) {
  const auto yield = [&](const Arguments& source, const char* kept, const char* dropped) {
    if (source.has(kept) && !source.has(dropped)) all.options.erase(dropped);
  };
  yield(overrides, "--precision", "--pairs");
  yield(overrides, "--pairs", "--precision");
  yield(overrides, "--min-speedup", "--max-slowdown");
  yield(registered, "--min-speedup", "--max-slowdown");
}

// ASSAY_OPTIONS comes after the manifest's own options, so it overrides them for one run.
Registration read_registration(const fs::path& manifest) {
  const Subcommand grammar{
      "ctest", "", "COMMAND",
      with_measure_options(with_test_options(with_accept_options({{"--build", "DIR", ""},
                                                                  {"--config", "NAME", ""},
                                                                  {"--benchmarks", "", ""},
                                                                  {"--only-affected", "", ""},
                                                                  {"--emulated", "PROGRAM", ""},
                                                                  {"--target", "NAME", "", true},
                                                                  {"--labels", "LABEL", "", true},
                                                                  {"--setup-word", "WORD", "", true},
                                                                  {"--cleanup-word", "WORD", "", true},
                                                                  {"--on-inconclusive", "POLICY", ""}})))};
  auto words = read_manifest(manifest);
  const Arguments registered = parse_arguments(grammar, words).value();
  const auto overrides = split_shell_words(environment_variable("ASSAY_OPTIONS").value_or(""));
  words.insert(std::find(words.begin(), words.end(), "--"), overrides.begin(), overrides.end());
  Arguments arguments = parse_arguments(grammar, words).value();
  const Arguments overriding = parse_arguments(grammar, overrides).value();
  settle_overridden(registered, overriding, arguments);
  if (overriding.has("--min-speedup") && !environment_variable("ASSAY_BASELINE"))
    throw Error("--min-speedup needs a baseline; set ASSAY_BASELINE");

  Registration registration{suite_request_of(arguments), arguments.values("--target"),
                            arguments.values("--labels")};
  registration.on_inconclusive =
      enum_named<OnInconclusive>(arguments.value("--on-inconclusive").value_or("AUTO")).value();
  registration.words = words;
  registration.written = registered.options;
  registration.written["--command"] = registered.operands;
  registration.accept = accept_request_of(overriding);
  CaseRequest& shared = registration.suite.program.shared;
  shared.build_folder = arguments.value("--build").value();
  shared.configuration = arguments.value("--config").value_or("");
  read_commands(arguments, registration.suite.program);
  shared.workload.name = arguments.value("--name").value();
  registration.suite.program.prefix_names = true;
  registration.suite.program.registered_filter = registered.value("--filter");
  registration.suite.program.shard = shard_from_environment();
  registration.suite.program.only_affected = wants_only_affected(arguments);
  offer_ctest_command(grammar, overriding, registration.suite.program);
  return registration;
}

std::optional<Registration> try_read_registration(const fs::path& manifest) {
  try {
    return read_registration(manifest);
  } catch (const Error&) {
    return std::nullopt;  // the registration's own test reports it
  }
}

Registrations read_registrations(const std::string& index) {
  const auto manifests = manifests_in(index);
  Registrations registrations{.read = try_read_registration};
  for (const auto& manifest : manifests) {
    if (auto registration = try_read_registration(manifest)) {
      registrations.usable.push_back(std::move(*registration));
    } else {
      registrations.malformed.push_back(registered_name(manifest));
    }
  }
  if (registrations.usable.empty()) registrations.usable.push_back(read_registration(manifests.at(0)));
  return registrations;
}

int discover_step(const std::string& manifest, const std::string& run_id) {
  const Command command{own_executable().string(), "ctest", "--run", run_id, "case", manifest};
  fmt::print("{}", ctest_script(try_read_registration(manifest), registered_name(manifest), command));
  return 0;
}

// AssaySummary.cmake prints a file after the last test, and names its folder in this variable. False if it
// will not.
bool leave_summary(const Registration& any, const std::string& text) {
  const fs::path folder = ctest_folder_of(*any.suite.program.shared.build_folder);
  std::error_code ignored;
  if (!fs::equivalent(environment_variable("ASSAY_CTEST_SUMMARY").value_or(""), folder, ignored))
    return false;
  write_file_atomically(folder / "summary.txt", "\n" + text);
  return true;
}

void warn_if_never_closed(const Registration& any) {
  leave_summary(any, "The suite is incomplete, and no pass: ctest stopped before assay:close.\n");
}

// Whether the test is that of an unaffected case, and so has passed.
bool pass_if_unaffected(const std::vector<std::string>& operands, const std::string& run_id) {
  const auto grounds = operands.size() > 2 ? grounds_to_pass(operands[1], run_id, operands[2]) : std::nullopt;
  if (!grounds) return false;
  if (!have_cases_begun(operands[1], run_id)) {
    const Registration registration = read_registration(operands[1]);
    warn_if_never_closed(registration);
    begin_cases(registration, run_id);
  }
  fmt::print("Unaffected, so not measured. {}\nThat holds for the paths that ran.\n", *grounds);
  return true;
}

std::string retry_text(const EarlierFailure& earlier) {
  return fmt::format("The verdict is still {}, {}.\n{}", name_of(earlier.verdict),
                     earlier.is_of_this_run
                         ? "since a run measures no case again once it has failed"
                         : "since nothing has changed. To measure afresh, leave out --rerun-failed",
                     location_line(earlier.folder.string(), {}));
}

int case_step(const std::vector<std::string>& operands, const std::string& run_id, int jobs) {
  const CtestJob job(operands.at(1), jobs);
  const Registration registration = read_registration(operands.at(1));
  std::optional<ListedCase> listed;
  if (operands.size() > 2) listed = {operands[2], operands.size() > 3 ? operands[3] : ""};

  warn_if_never_closed(registration);
  const CaseOutcome outcome = run_ctest_case(registration, run_id, listed, [&](const Evidence& evidence) {
    fmt::print("{}{}{}", case_text(evidence.record, Detail::screen, {}),
               location_line(evidence.folder.string(), {}), ctest_measurements(evidence));
  });
  if (outcome.earlier) fmt::print("{}", retry_text(*outcome.earlier));
  if (outcome.has_unchecked_claim)
    fmt::print("MIN_SPEEDUP was not checked, since ASSAY_BASELINE is not set.\n");
  if (!outcome.verdict) {
    fmt::print("The benchmark skipped itself{}.\n",
               outcome.is_removed ? " in the candidate alone, so it counts as removed" : "");
  }
  fmt::print("{}", review_text(outcome.alone, SIZE_MAX, {}));
  return outcome.is_tolerated ? kCtestSkipCode
                              : exit_code_of(outcome.verdict.value_or(Verdict::inconclusive));
}

// For assay:close with no open run: it is being retried, or assay:open has failed and said why.
int repeat_objection(const fs::path& build_folder) {
  const std::string objection = standing_objection(build_folder);
  if (objection.empty()) return 0;
  fmt::print(
      "The last run failed, and none has ended since. Run the cases' tests too, as with ctest -L perf.\n{}",
      objection);
  return exit_code_of(Verdict::inconclusive);
}

int close_step(const std::string& index, const std::string& run_id) {
  const auto registrations = read_registrations(index).usable;
  const SuiteRequest& any = registrations[0].suite;
  RunSummary summary;
  const auto closed =
      close_ctest_run(registrations, run_id, [&](const Evidence& evidence) { summary.add(evidence); });
  if (!closed) return repeat_objection(*any.program.shared.build_folder);

  const Suite& suite = closed->suite;
  const std::string objection = closed->objection;
  const std::string text =
      (suite.cases.empty() && suite.unaffected_rows().empty() ? review_text(suite, SIZE_MAX, {})
                                                              : summary.text(suite, any.out, {})) +
      shard_note(suite, any.out) + objection;
  fmt::print("{}", leave_summary(registrations[0], text) ? objection : text);
  return objection.empty() ? 0 : exit_code_of(Verdict::inconclusive);
}

int run_ctest_step(const Arguments& arguments) try {
  const auto& operands = arguments.operands;
  if (operands.size() < 2) throw Error("`assay ctest` is run by the tests that the CMake functions register");
  const std::string run_id = arguments.value("--run").value_or("");
  if (operands[0] == "case" && pass_if_unaffected(operands, run_id)) return 0;
  if (operands[0] == "discover") return discover_step(operands[1], run_id);
  const auto jobs = static_cast<int>(parse_integer(arguments.value("--jobs").value_or("1")).value_or(1));
  if (operands[0] == "case") return case_step(operands, run_id, jobs);
  if (operands[0] == "close") return close_step(operands[1], run_id);
  if (operands[0] != "open") throw Error("'{}' is not a step of `assay ctest`", printable(operands[0]));
  open_ctest_run(read_registrations(operands[1]), run_id, environment_variable("ASSAY_BASELINE"));
  return 0;
} catch (const Interrupted&) {
  throw Error("interrupted before anything was measured");
}

}  // namespace

Subcommand ctest_command() {
  return {"ctest",
          "",
          "STEP FILE",
          {{"--run", "ID", "The run"}, {"--jobs", "N", "The cases that are measured at once"}},
          run_ctest_step};
}

}  // namespace assay
