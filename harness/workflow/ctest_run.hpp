#pragma once

// One ctest run: a set-up fixture opens it, each case's test adds a record, and a clean-up fixture closes it.
// They are separate processes, so what they share is kept in a file in the build folder.

#include "evidence/json/fields.hpp"
#include "harness/workflow/suite_run.hpp"

namespace assay {

enum class OnInconclusive { automatic, skip, fail };
constexpr auto names_of(OnInconclusive) { return enum_names("AUTO", "SKIP", "FAIL"); }

// One call of assay_add_workload, assay_add_benchmarks or assay_add_callables.
struct Registration {
  SuiteRequest suite;
  std::vector<std::string> targets;  // the CMake targets that its command needs
  std::vector<std::string> labels;
  OnInconclusive on_inconclusive = OnInconclusive::automatic;
};

// Builds the baseline, if `against` names one, and counts the suite. Throws Error.
void open_ctest_run(std::vector<Registration> registrations, const std::string& run_id,
                    const std::optional<std::string>& against);

// Measures the case of this listed name; without one, reports why the program has none. Returns whether a
// case was measured rather than skipped.
bool run_ctest_case(Registration registration, const std::string& run_id,
                    const std::optional<ListedCase>& listed, const RecordListener& on_record);

// Writes suite.json and returns it, with each record passed to `on_record`. It has no cases if none ran.
Suite close_ctest_run(const Registration& any, const std::string& run_id, const RecordListener& on_record);

// Whether CTest may show this inconclusive case as skipped, which it counts as a success.
bool may_skip(const Evidence& evidence, OnInconclusive policy);

}  // namespace assay
