#include "harness/workflow/ctest/ctest_script.hpp"

#include <set>

#include "evidence/base/text.hpp"
#include "harness/os/host.hpp"

namespace assay {
namespace {

// A quoted argument is one value whatever it holds, once these are escaped.
std::string cmake_quoted(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '\\' || c == '"' || c == '$') quoted += '\\';
    quoted += c == '\r' ? std::string("\\r") : std::string(1, c);
  }
  return quoted + '"';
}

std::string add_test(const std::string& name, const Command& command, std::vector<std::string> labels,
                     bool runs_alone = true) {
  constexpr int kTimeoutSeconds =
      24 * 3600;  // Assay has its own limits, and may have to wait for the machine
  std::string script = "add_test(" + cmake_quoted(name);
  for (const auto& word : command) script += " " + cmake_quoted(word);
  labels.insert(labels.begin(), "perf");
  return script +
         fmt::format(
             ")\nset_tests_properties({} PROPERTIES LABELS {} RUN_SERIAL {} FIXTURES_REQUIRED assay_run "
             "SKIP_RETURN_CODE {} TIMEOUT {})\n",
             cmake_quoted(name), cmake_quoted(join(labels, ";")), runs_alone ? "TRUE" : "FALSE",
             kCtestSkipCode, kTimeoutSeconds);
}

// The full names of the cases that may be measured beside others.
std::set<std::string> cases_for_jobs(const Registration& registration, const std::vector<ListedCase>& cases) {
  std::set<std::string> names;
  if (registration.suite.jobs <= 1 || most_jobs() <= 1 || !environment_variable("ASSAY_BASELINE"))
    return names;
  for (const CaseRequest& request : case_requests(registration.suite.program, cases, {})) {
    if (may_run_beside_others(request.workload, request.plan)) names.insert(request.workload.name);
  }
  return names;
}

std::string xml_text(std::string_view text) {
  return replace_all(replace_all(replace_all(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
}

}  // namespace

std::string ctest_script(const std::optional<Registration>& registration, const std::string& fallback_name,
                         const Command& command) {
  if (!registration) return add_test(fallback_name, command, {});
  Workspace workspace;
  const auto found = try_list_cases(workspace, registration->suite.program);
  if (!found) return add_test(fallback_name, command, registration->labels);
  const auto for_jobs = cases_for_jobs(*registration, found->cases);
  std::string script;
  for (const ListedCase& listed : found->cases) {
    const std::string name = full_case_name(registration->suite.program, listed.name);
    const bool is_job = for_jobs.contains(name);
    Command case_command = command;
    if (is_job) case_command.insert(case_command.end(), {"--jobs", std::to_string(registration->suite.jobs)});
    case_command.insert(case_command.end(), {"--", listed.name});
    if (!listed.description.empty()) case_command.push_back(listed.description);
    script += add_test(name, case_command, registration->labels, !is_job);
  }
  return script;
}

std::string ctest_measurements(const Evidence& evidence) {
  std::string text;
  const auto add = [&](std::string_view name, std::optional<double> value) {
    if (value)
      text += fmt::format("<CTestMeasurement type=\"numeric/double\" name=\"{}\">{}</CTestMeasurement>\n",
                          name, *value);
  };
  const SuiteCase row = suite_case_of(evidence.record, "");
  add("median_ns", row.median_ns);
  if (row.ratio) {
    add("ratio", row.ratio->estimate);
    add("ratio_low", row.ratio->low);
    add("ratio_high", row.ratio->high);
  }
  return text + fmt::format("<CTestMeasurementFile type=\"file\" name=\"record\">{}</CTestMeasurementFile>\n",
                            xml_text(fs::absolute(evidence.folder / kRecordFile).string()));
}

}  // namespace assay
