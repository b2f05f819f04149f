#pragma once

// One ctest run: a set-up fixture opens it, each case's test adds a record, and a clean-up fixture closes it.
// They are separate processes, so what they share is kept in files in the build folder.

#include "evidence/base/json/fields.hpp"
#include "harness/workflow/accept/review_change.hpp"
#include "harness/workflow/accept/weaker_settings.hpp"
#include "harness/workflow/suite_run.hpp"

namespace assay {

enum class OnInconclusive { automatic, skip, fail };
constexpr auto names_of(OnInconclusive) { return enum_names("AUTO", "SKIP", "FAIL"); }

// One call of assay_add_workload, assay_add_benchmarks, assay_add_callables or assay_add_tests.
struct Registration {
  SuiteRequest suite;
  std::vector<std::string> targets;  // the CMake targets that its command needs
  std::vector<std::string> labels;
  OnInconclusive on_inconclusive = OnInconclusive::automatic;
  std::vector<std::string> words;  // the command line that it was read from
  WrittenOptions written;          // by the project alone, whatever ASSAY_OPTIONS overrides
  AcceptRequest accept;            // the same for all
};

struct Registrations {
  std::vector<Registration> usable;    // never empty
  std::vector<std::string> malformed;  // by name; their own tests say what is wrong
  // Reads the baseline's manifests; absent for a malformed one.
  std::function<std::optional<Registration>(const fs::path& manifest)> read;
};

// Builds the baseline, if `against` names one, counts the suite, and finds its unaffected cases. Throws
// Error.
void open_ctest_run(Registrations registrations, const std::string& run_id,
                    const std::optional<std::string>& against);

// A record that has already failed the case's test.
struct EarlierFailure {
  Verdict verdict = Verdict::failed;
  fs::path folder;
  bool is_of_this_run = false;
};

struct CaseOutcome {
  std::optional<Verdict> verdict;  // the worst of its records'; absent if it skipped itself
  bool is_tolerated = false;       // undecided, but CTest may show it as skipped, which counts as a success
  bool is_removed = false;         // only the candidate skipped it
  std::optional<EarlierFailure> earlier;  // if so, nothing was measured
  bool has_unchecked_claim = false;       // the run has no baseline at all
  Suite alone;  // the case as a suite of its own, for what is to be said of accepting it
};

// For the test of an unaffected case, which passes without `run_ctest_case`: why. Absent for any other.
std::optional<std::string> grounds_to_pass(const fs::path& manifest, const std::string& run_id,
                                           const std::string& listed_name);

// Whether a case's test has run. From then on the run is incomplete until it is closed.
bool have_cases_begun(const fs::path& manifest, const std::string& run_id);
// Notes that one does, for a test that does not call `run_ctest_case`.
void begin_cases(const Registration& registration, const std::string& run_id);

// Measures the case of this listed name; without one, reports why the program has none.
CaseOutcome run_ctest_case(Registration registration, const std::string& run_id,
                           const std::optional<ListedCase>& listed, const RecordListener& on_record);

struct ClosedRun {
  Suite suite;            // it has no cases if none ran
  std::string objection;  // lines that say why assay:close fails; empty if it does not
};

// Writes suite.json, with each record passed to `on_record`. Absent if the run is not open.
std::optional<ClosedRun> close_ctest_run(const std::vector<Registration>& registrations,
                                         const std::string& run_id, const RecordListener& on_record);

}  // namespace assay
