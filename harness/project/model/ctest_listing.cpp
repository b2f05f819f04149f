#include "harness/project/model/ctest_listing.hpp"

#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/json/value.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/temporary_folder.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/tool.hpp"

namespace assay {
namespace {

constexpr const char* kTestFile = "CTestTestfile.cmake";

// AssayDiscover.cmake.in then adds no test and starts no `assay`, in any release.
constexpr const char* kWithoutAssay = R"(set_property(GLOBAL PROPERTY _ASSAY_RUN listing)
function(_assay_discover)
endfunction()
)";

// A project may call enable_testing() in a subfolder only.
void add_test_folders(const fs::path& folder, int depth, std::string& script) {
  if (is_present(folder / kTestFile)) {
    script += fmt::format("subdirs([=====[{}]=====])\n", folder.string());
    return;
  }
  if (depth == 0) return;
  for (const fs::path& entry : entries_of(folder)) {
    const bool is_of_project = is_present(entry / "CMakeFiles") && !is_present(entry / "CMakeCache.txt");
    if (is_of_project) add_test_folders(entry, depth - 1, script);
  }
}

// From a folder of its own, since ctest replaces the logs of the one that it runs in.
std::string ask_ctest(const CMakeCache& build, const std::string& configuration,
                      const std::string& question) {
  const TemporaryFolder folder;
  std::string script = kWithoutAssay;
  add_test_folders(build.build_folder(), 2, script);
  write_file_atomically(folder.path() / kTestFile, script);
  const std::string own = build.value("CMAKE_CTEST_COMMAND");
  std::vector<std::string> command{is_present(own) ? own : "ctest", question};
  if (!configuration.empty()) command.insert(command.end(), {"-C", configuration});
  const ToolResult result = run_tool(command, {.directory = folder.path()});
  if (!result.ok()) {
    throw Error("ctest cannot list the tests of {}:\n{}", build.build_folder().string(), trim(result.err));
  }
  return "\n" + result.out;
}

std::vector<std::string> texts_of(const json::Value& list) {
  std::vector<std::string> texts;
  for (const json::Value& item : list.as_array()) texts.push_back(item.as_string());
  return texts;
}

void read_test_property(const std::string& name, const json::Value& value, ListedTest& test) {
  const std::map<std::string_view, std::vector<std::string>*> lists{
      {"DEPENDS", &test.depends},
      {"ENVIRONMENT_MODIFICATION", &test.environment_modification},
      {"FAIL_REGULAR_EXPRESSION", &test.fail_patterns},
      {"FIXTURES_CLEANUP", &test.fixtures_cleanup},
      {"FIXTURES_REQUIRED", &test.fixtures_required},
      {"FIXTURES_SETUP", &test.fixtures_setup},
      {"LABELS", &test.labels},
      {"PASS_REGULAR_EXPRESSION", &test.pass_patterns},
      {"SKIP_REGULAR_EXPRESSION", &test.skip_patterns}};
  if (const auto list = lists.find(name); list != lists.end()) *list->second = texts_of(value);
  if (name == "DISABLED") test.is_disabled = value.as_bool();
  if (name == "RESOURCE_LOCK" || (name == "RUN_SERIAL" && value.as_bool())) test.is_exclusive = true;
  if (name == "SKIP_RETURN_CODE") test.skip_code = static_cast<int>(value.as_integer());
  if (name == "TIMEOUT" && value.as_number() > 0) test.timeout_s = value.as_number();
  if (name == "WILL_FAIL") test.will_fail = value.as_bool();
  if (name == "WORKING_DIRECTORY") test.working_directory = value.as_string();
  if (name != "ENVIRONMENT") return;
  for (const std::string& setting : texts_of(value)) {
    const auto equals = setting.find('=');
    if (equals != std::string::npos) {
      test.environment[setting.substr(0, equals)] = setting.substr(equals + 1);
    } else if (!setting.empty()) {
      test.environment_modification.insert(test.environment_modification.begin(), setting + "=unset:");
    }
  }
}

// gtest_discover_tests names a test after its parameter, whose bytes or address may differ in every listing.
// GoogleTest's own name has the parameter's number instead.
std::string lasting_name(const ListedTest& test) {
  constexpr std::string_view kFilter = "--gtest_filter=";
  const auto filter =
      std::ranges::find_if(test.command, [&](const auto& word) { return word.starts_with(kFilter); });
  const auto shows_address = [&](const char* start) { return contains(test.name, start); };
  if (filter == test.command.end() ||
      !std::ranges::any_of(std::array{"-byte object <", "/0x", " 0x", "(0x"}, shows_address))
    return test.name;
  const std::string own = filter->substr(kFilter.size());
  const auto prefix_end = test.name.find(own.substr(0, own.find_first_of("/.") + 1));
  return prefix_end == std::string::npos ? test.name : test.name.substr(0, prefix_end) + own;
}

ListedTest read_test(const json::Value& object, const fs::path& build_folder) {
  ListedTest test;
  test.name = object.at("name").as_string();
  if (const json::Value* command = object.find("command")) test.command = texts_of(*command);
  if (const json::Value* properties = object.find("properties")) {
    for (const json::Value& property : properties->as_array())
      read_test_property(property.at("name").as_string(), property.at("value"), test);
  }
  test.name = lasting_name(test);
  test.working_directory = build_folder / test.working_directory;
  return test;
}

// The JSON has no command for a test whose program is missing. The plain listing names the program, before
// the test's own line.
void add_missing_programs(const std::string& listing, std::vector<ListedTest>& tests) {
  constexpr std::string_view kMissing = "Could not find executable ";
  std::string program;
  std::size_t index = 0;
  for (const std::string& line : split_lines(listing)) {
    if (line.starts_with(kMissing)) program = line.substr(kMissing.size());
    if (!line.starts_with("  Test ") || index == tests.size()) continue;
    ListedTest& test = tests[index++];
    if (test.command.empty() && !program.empty()) test.command = {program};
    program.clear();
  }
  for (ListedTest& test : tests) {
    if (test.command.empty()) test.command = {test.name};
  }
}

}  // namespace

std::vector<ListedTest> list_ctest_tests(const CMakeCache& build, const std::string& configuration) {
  const std::string text = ask_ctest(build, configuration, "--show-only=json-v1");
  // The project's scripts may have printed something first.
  const json::Value listing = json::parse_lenient(text.substr(std::min(text.rfind("\n{"), text.size())));
  std::vector<ListedTest> tests;
  for (const json::Value& object : listing.at("tests").as_array())
    tests.push_back(read_test(object, build.build_folder()));
  if (std::ranges::any_of(tests, [](const ListedTest& test) { return test.command.empty(); }))
    add_missing_programs(ask_ctest(build, configuration, "--show-only"), tests);

  std::erase_if(tests, [](const ListedTest& test) {
    return test.name.starts_with("assay:") || test.command[0] == "NOT_AVAILABLE";  // in this configuration
  });
  std::map<std::string, int> counts;
  for (ListedTest& test : tests) {
    if (const int count = ++counts[test.name]; count > 1) test.name += fmt::format(" ({})", count);
  }
  return tests;
}

std::optional<std::string> undiscovered_target(const ListedTest& test) {
  const auto end = test.name.rfind("_NOT_BUILT");
  if (end == std::string::npos || test.command != std::vector{test.name}) return std::nullopt;
  return test.name.substr(0, end);
}

}  // namespace assay
