#pragma once

#include "harness/project/model/ctest_listing.hpp"
#include "harness/provenance/run_notes.hpp"

namespace assay {

// Which of a project's tests are workloads. The regexes are like those of --filter.
struct TestSelection {
  std::string regex;
  std::optional<std::string> excluded;
  std::optional<std::string> labels;
  bool builds_all = true;      // else the caller has named the targets that the tests need
  bool keeps_timeouts = true;  // else the user's limit replaces each test's TIMEOUT

  bool operator==(const TestSelection&) const = default;
};

// Throws Error if a regex is malformed.
void check_selection(const TestSelection& selection);

// The tests of one build folder that a selection names.
class SelectedTests {
 public:
  // Throws Error if they cannot be listed.
  SelectedTests(const CMakeCache& build, const std::string& configuration, const TestSelection& selection,
                const RunNotes& notes = {});

  // In CTest's order, except that each follows those that it DEPENDS on.
  std::vector<std::string> names() const;
  // Selected, but disabled, or there only to clean up after others.
  const std::vector<std::string>& idle_names() const { return idle_; }
  // Those whose tests are unknown, since they are not built.
  std::vector<std::string> undiscovered_targets() const;

  // Null unless it is among `names`.
  const ListedTest* find(const std::string& name) const;
  // With the tests of the fixtures that it needs, directly or through them.
  ExistingTest with_fixtures(const ListedTest& test) const;

 private:
  using Places = std::vector<std::size_t>;  // in `all_`

  Places in_order(const Places& places) const;

  std::vector<ListedTest> all_;
  Places measured_;
  std::map<std::string, std::size_t> measured_by_name_;
  std::vector<std::string> idle_;
};

// Builds what the tests need: the default target if a selection says so, and each target that a selected test
// or its fixtures name. Returns the programs and libraries among them. Throws BuildFailure.
std::vector<std::string> build_for_tests(const CMakeCache& build, const std::string& configuration,
                                         const std::vector<TestSelection>& selections,
                                         const std::string& whose);

}  // namespace assay
