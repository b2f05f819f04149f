#include "harness/runner/test_properties.hpp"

#include <regex.h>

#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

// CMake's regexes are POSIX extended ones without counted repeats, in which a backslash makes any character
// ordinary.
std::string as_posix_regex(std::string_view pattern) {
  std::string posix;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '[') {
      const std::size_t first = at + (pattern.substr(at).starts_with("[^") ? 2 : 1);
      const std::size_t end = std::min(pattern.find(']', first + 1), pattern.size() - 1);
      posix += pattern.substr(at, end - at + 1);
      at = end;
      continue;
    }
    const bool is_escaped = pattern[at] == '\\' && at + 1 < pattern.size();
    if (is_escaped) ++at;
    if (contains(is_escaped ? ".[\\()*+?{|^$" : "{", pattern.substr(at, 1))) posix += '\\';
    posix += pattern[at];
  }
  return posix;
}

// Null if none matches. As in CTest, ^ and $ are the ends of the whole output.
const std::string* first_matching(const std::vector<std::string>& patterns, const std::string& output) {
  for (const std::string& pattern : patterns) {
    regex_t regex{};
    if (::regcomp(&regex, as_posix_regex(pattern).c_str(), REG_EXTENDED | REG_NOSUB) != 0)
      throw Error("a test's regex '{}' is malformed", printable(pattern));
    const bool matches = ::regexec(&regex, output.c_str(), 0, nullptr, 0) == 0;
    ::regfree(&regex);
    if (matches) return &pattern;
  }
  return nullptr;
}

// Empty if the test did well, before WILL_FAIL is considered.
std::string fault_of_test(const TestProperties& test, int exit_code, const std::string& output) {
  if (const std::string* pattern = first_matching(test.fail_patterns, output))
    return fmt::format("printed what its FAIL_REGULAR_EXPRESSION '{}' matches", printable(*pattern));
  if (test.pass_patterns.empty()) return exit_code == 0 ? "" : fmt::format("exited with code {}", exit_code);
  if (first_matching(test.pass_patterns, output) != nullptr) return "";
  return fmt::format("printed nothing that its PASS_REGULAR_EXPRESSION '{}' matches",
                     printable(join(test.pass_patterns, ";")));
}

// False if there is no such operation.
bool modify_value(std::string_view operation, const std::string& operand, std::string& value) {
  constexpr std::array kLists{std::pair("string", ""), std::pair("path_list", ":"),
                              std::pair("cmake_list", ";")};
  for (const auto& [kind, separator] : kLists) {
    const bool appends = operation == fmt::format("{}_append", kind);
    if (!appends && operation != fmt::format("{}_prepend", kind)) continue;
    value = value.empty() ? operand : join({appends ? value : operand, appends ? operand : value}, separator);
    return true;
  }
  return false;
}

}  // namespace

void apply_test_environment(const TestProperties& test, Environment& environment) {
  for (const auto& [name, value] : test.environment) environment[name] = value;
  const Environment unmodified = environment;
  for (const std::string& entry : test.environment_modification) {
    const auto equals = entry.find('=');
    const auto colon = entry.find(':', equals);
    const std::string name = entry.substr(0, equals);
    const std::string operation =
        colon == std::string::npos ? "" : entry.substr(equals + 1, colon - equals - 1);
    const std::string operand = entry.substr(colon + 1);
    if (operation == "set") {
      environment[name] = operand;
    } else if (operation == "reset" && unmodified.contains(name)) {
      environment[name] = unmodified.at(name);
    } else if (operation == "reset" || operation == "unset") {
      environment.erase(name);
    } else if (!modify_value(operation, operand, environment[name])) {
      throw Error("the test {} has a malformed ENVIRONMENT_MODIFICATION of {}", printable(test.name),
                  printable(name));
    }
  }
}

TestResult judge_test(const TestProperties& test, int exit_code, std::string_view output) {
  std::string text(test.is_judged_by_output() ? output : "");
  std::erase(text, '\0');
  text = replace_all(text, "\r\n", "\n");
  if (!text.empty() && !text.ends_with('\n')) text += '\n';  // CTest reads line by line
  if (test.skip_code == exit_code || first_matching(test.skip_patterns, text) != nullptr)
    return {TestResult::Status::skipped, "skipped itself"};
  const std::string fault = fault_of_test(test, exit_code, text);
  if (fault.empty() != test.will_fail) return {};
  return {TestResult::Status::failed, test.will_fail ? "succeeded, though it is marked WILL_FAIL" : fault};
}

}  // namespace assay
