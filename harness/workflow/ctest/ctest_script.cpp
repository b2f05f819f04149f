#include "harness/workflow/ctest/ctest_script.hpp"

#include "evidence/base/text.hpp"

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

std::string add_test(const std::string& name, const Command& command, std::vector<std::string> labels) {
  constexpr int kTimeoutSeconds =
      24 * 3600;  // Assay has its own limits, and may have to wait for the machine
  std::string script = "add_test(" + cmake_quoted(name);
  for (const auto& word : command) script += " " + cmake_quoted(word);
  labels.insert(labels.begin(), "perf");
  return script +
         fmt::format(
             ")\nset_tests_properties({} PROPERTIES LABELS {} RUN_SERIAL TRUE FIXTURES_REQUIRED assay_run "
             "SKIP_RETURN_CODE {} TIMEOUT {})\n",
             cmake_quoted(name), cmake_quoted(join(labels, ";")), kCtestSkipCode, kTimeoutSeconds);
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
  std::string script;
  for (const ListedCase& listed : found->cases) {
    Command case_command = command;
    case_command.insert(case_command.end(), {"--", listed.name});
    if (!listed.description.empty()) case_command.push_back(listed.description);
    script += add_test(full_case_name(registration->suite.program, listed.name), case_command,
                       registration->labels);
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
