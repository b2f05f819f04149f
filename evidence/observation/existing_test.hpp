#pragma once

#include "evidence/base/json/fields.hpp"

namespace assay {

// The variables that CTest gives a test, and how it tells whether the test passed.
struct TestProperties {
  std::string name;
  std::map<std::string, std::string> environment;
  std::vector<std::string> environment_modification;
  bool will_fail = false;
  std::vector<std::string> pass_patterns;
  std::vector<std::string> fail_patterns;
  std::vector<std::string> skip_patterns;
  std::optional<int> skip_code;
  std::optional<double> timeout_s;

  bool may_skip() const { return skip_code || !skip_patterns.empty(); }
  bool is_judged_by_output() const {
    return !pass_patterns.empty() || !fail_patterns.empty() || !skip_patterns.empty();
  }

  void describe(auto& field) {
    field("name", name, symbol_text("The test's name in CTest."));
    field("environment", environment, "Its ENVIRONMENT.");
    field("environment_modification", environment_modification, "Its ENVIRONMENT_MODIFICATION.");
    field("will_fail", will_fail, "Its WILL_FAIL.");
    field("pass_patterns", pass_patterns, "Its PASS_REGULAR_EXPRESSION.");
    field("fail_patterns", fail_patterns, "Its FAIL_REGULAR_EXPRESSION.");
    field("skip_patterns", skip_patterns, "Its SKIP_REGULAR_EXPRESSION.");
    field("skip_code", skip_code, "Its SKIP_RETURN_CODE.");
    field("timeout_s", timeout_s, "Its TIMEOUT, in seconds, if that holds in place of the plan's.");
  }
};

// A test that sets up or cleans up a fixture.
struct FixtureTest : TestProperties {
  std::vector<std::string> command;
  std::string working_directory;
  bool is_judged = true;

  void describe(auto& field) {
    TestProperties::describe(field);
    field("command", command, "Its program and arguments.");
    field("working_directory", working_directory, "Where it runs.");
    field("judged", is_judged,
          "False if it cleans up after the measured test itself, whose servers have been ended by then.");
  }
};

// The CTest test that one arm's command is.
struct ExistingTest : TestProperties {
  std::vector<FixtureTest> setup;
  std::vector<FixtureTest> cleanup;

  void describe(auto& field) {
    TestProperties::describe(field);
    field("setup", setup, "The tests that run before each process, in order and untimed.");
    field("cleanup", cleanup, "The tests that run after it.");
  }
};

}  // namespace assay
