// `assay ctest`: what the tests that the CMake functions register run. It is no part of the public interface.

#include <algorithm>

#include "evidence/report/text_report.hpp"
#include "evidence/support/shell_words.hpp"
#include "evidence/support/text.hpp"
#include "harness/cli/measure_options.hpp"
#include "harness/cli/run_summary.hpp"
#include "harness/process/installation.hpp"
#include "harness/workflow/ctest_manifest.hpp"
#include "harness/workflow/ctest_script.hpp"

namespace assay {
namespace {

// ASSAY_OPTIONS comes after the manifest's own options, so it overrides them for one run.
Registration read_registration(const fs::path& manifest) {
  const Subcommand grammar{"ctest", "", "COMMAND",
                           with_measure_options({{"--build", "DIR", ""},
                                                 {"--config", "NAME", ""},
                                                 {"--target", "NAME", "", true},
                                                 {"--labels", "LABEL", "", true},
                                                 {"--setup-word", "WORD", "", true},
                                                 {"--cleanup-word", "WORD", "", true},
                                                 {"--on-inconclusive", "POLICY", ""}})};
  auto words = read_manifest(manifest);
  const auto overrides = split_shell_words(environment_variable("ASSAY_OPTIONS").value_or(""));
  words.insert(std::find(words.begin(), words.end(), "--"), overrides.begin(), overrides.end());
  const Arguments arguments = parse_arguments(grammar, words).value();

  Registration registration{suite_request_of(arguments), arguments.values("--target"),
                            arguments.values("--labels")};
  registration.on_inconclusive =
      enum_named<OnInconclusive>(arguments.value("--on-inconclusive").value_or("AUTO")).value();
  CaseRequest& shared = registration.suite.program.shared;
  shared.build_folder = arguments.value("--build").value();
  shared.configuration = arguments.value("--config").value_or("");
  shared.workload.command = arguments.operands;
  if (arguments.has("--setup-word")) shared.workload.setup = arguments.values("--setup-word");
  if (arguments.has("--cleanup-word")) shared.workload.cleanup = arguments.values("--cleanup-word");
  shared.workload.name = arguments.value("--name").value();
  registration.suite.program.prefix_names = true;
  return registration;
}

std::optional<Registration> try_read_registration(const fs::path& manifest) {
  try {
    return read_registration(manifest);
  } catch (const Error&) {
    return std::nullopt;  // the registration's own test reports it
  }
}

std::vector<Registration> read_registrations(const std::string& index) {
  const auto manifests = manifests_in(index);
  std::vector<Registration> registrations;
  for (const auto& manifest : manifests) {
    if (auto registration = try_read_registration(manifest))
      registrations.push_back(std::move(*registration));
  }
  if (registrations.empty()) registrations.push_back(read_registration(manifests.at(0)));
  return registrations;
}

int discover_step(const std::string& manifest, const std::string& run_id) {
  const Command command{own_executable().string(), "ctest", "--run", run_id, "case", manifest};
  fmt::print("{}", ctest_script(try_read_registration(manifest), registered_name(manifest), command));
  return 0;
}

int case_step(const std::vector<std::string>& operands, const std::string& run_id) {
  const Registration registration = read_registration(operands.at(1));
  std::optional<ListedCase> listed;
  if (operands.size() > 2) listed = {operands[2], operands.size() > 3 ? operands[3] : ""};

  Verdict verdict = Verdict::measured;
  bool is_skippable = true;
  const bool was_measured = run_ctest_case(registration, run_id, listed, [&](const Evidence& evidence) {
    verdict = std::max(verdict, evidence.record.verdict);
    if (evidence.record.verdict == Verdict::inconclusive)
      is_skippable &= may_skip(evidence, registration.on_inconclusive);
    fmt::print("{}{}{}", case_text(evidence.record, Detail::screen, {}),
               location_line(evidence.folder.string(), {}), ctest_measurements(evidence));
  });
  if (!was_measured) fmt::print("The benchmark skipped itself.\n");
  return !was_measured || (verdict == Verdict::inconclusive && is_skippable) ? kCtestSkipCode
                                                                             : exit_code_of(verdict);
}

// Each case has failed or passed by itself. What is left to fail here concerns the run as a whole.
std::string objection_to(const Suite& suite, const std::vector<Registration>& registrations) {
  if (!suite.removed.empty() && !environment_variable("ASSAY_ALLOW_REMOVED")) {
    return "Cases were removed, so the gate no longer covers them. If that is intended, set "
           "ASSAY_ALLOW_REMOVED=1.\n";
  }
  const bool tolerates_doubt =
      std::all_of(registrations.begin(), registrations.end(),
                  [](const Registration& each) { return each.on_inconclusive == OnInconclusive::skip; });
  if (tolerates_doubt) return "";
  const auto any_is = [&](Verdict verdict) {
    return std::any_of(suite.cases.begin(), suite.cases.end(),
                       [&](const SuiteCase& row) { return row.verdict == verdict; });
  };
  const bool decided_none = !any_is(Verdict::pass) && !any_is(Verdict::regression);
  if (decided_none && any_is(Verdict::inconclusive))
    return "The gate decided no case at all. Allow it more TIME.\n";
  if (suite.cases.empty() && !suite.skipped.empty()) return "No case was measured.\n";
  return "";
}

int close_step(const std::string& index, const std::string& run_id) {
  const auto registrations = read_registrations(index);
  const SuiteRequest& any = registrations[0].suite;
  RunSummary summary;
  const Suite suite =
      close_ctest_run(registrations[0], run_id, [&](const Evidence& evidence) { summary.add(evidence); });
  const std::string objection = objection_to(suite, registrations);
  const std::string text = (suite.cases.empty() ? "" : summary.text(suite, any.out, {})) + objection;
  fmt::print("{}", text);
  write_file_atomically(*any.program.shared.build_folder / "assay-ctest" / "summary.txt",
                        "\n" + text);  // for AssaySummary.cmake
  return objection.empty() ? 0 : exit_code_of(Verdict::inconclusive);
}

int run_ctest_step(const Arguments& arguments) try {
  const auto& operands = arguments.operands;
  if (operands.size() < 2) throw Error("`assay ctest` is run by the tests that the CMake functions register");
  const std::string run_id = arguments.value("--run").value_or("");
  if (operands[0] == "discover") return discover_step(operands[1], run_id);
  if (operands[0] == "case") return case_step(operands, run_id);
  if (operands[0] == "close") return close_step(operands[1], run_id);
  if (operands[0] != "open") throw Error("'{}' is not a step of `assay ctest`", printable(operands[0]));
  open_ctest_run(read_registrations(operands[1]), run_id, environment_variable("ASSAY_BASELINE"));
  return 0;
} catch (const Interrupted&) {
  throw Error("interrupted before anything was measured");
}

}  // namespace

Subcommand ctest_command() {
  return {"ctest", "", "STEP FILE", {{"--run", "ID", "The run"}}, run_ctest_step};
}

}  // namespace assay
