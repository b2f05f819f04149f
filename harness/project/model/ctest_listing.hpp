#pragma once

#include "evidence/observation/existing_test.hpp"
#include "harness/project/model/cmake_cache.hpp"

namespace assay {

// A test as CTest describes it. If its program is missing, the command holds that alone.
struct ListedTest : FixtureTest {
  bool is_disabled = false;
  bool is_exclusive = false;  // by RUN_SERIAL or RESOURCE_LOCK
  std::vector<std::string> labels;
  std::vector<std::string> depends;
  std::vector<std::string> fixtures_required;
  std::vector<std::string> fixtures_setup;
  std::vector<std::string> fixtures_cleanup;

  void describe(auto& field) {
    FixtureTest::describe(field);
    field("disabled", is_disabled, "Its DISABLED.");
    field("exclusive", is_exclusive, "Whether it has RUN_SERIAL or a RESOURCE_LOCK.");
    field("labels", labels, "Its LABELS.");
    field("depends", depends, "Its DEPENDS.");
    field("fixtures_required", fixtures_required, "Its FIXTURES_REQUIRED.");
    field("fixtures_setup", fixtures_setup, "Its FIXTURES_SETUP.");
    field("fixtures_cleanup", fixtures_cleanup, "Its FIXTURES_CLEANUP.");
  }
};

// A build folder's tests in CTest's order, without those that Assay registers. Names are unique: a repeated
// one gets its number, as in "name (2)". Safe while ctest runs in that folder. Throws Error.
std::vector<ListedTest> list_ctest_tests(const CMakeCache& build, const std::string& configuration);

// The target for whose tests this one stands until it is built, as gtest_discover_tests arranges.
std::optional<std::string> undiscovered_target(const ListedTest& test);

}  // namespace assay
