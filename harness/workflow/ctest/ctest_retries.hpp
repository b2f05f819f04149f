#pragma once

// CTest can run a test again until it passes: at once (--repeat), or in a new run (--rerun-failed). What
// failed is noted in the build folder, so that neither gives a second throw of the dice.

#include "harness/workflow/ctest/ctest_run.hpp"

namespace assay {

// Call it as soon as a record fails the case's test. `name` is the record's.
void note_failed_case(const Registration& registration, const std::string& name, const Evidence& evidence);

// The failure that the case's test must repeat: any from this run, or under --rerun-failed a regression since
// which nothing has changed. Any other is forgotten.
std::optional<EarlierFailure> standing_failure(const Registration& registration, const std::string& run_id,
                                               const std::string& name);

// Whether the run has cases whose tests have neither passed nor failed, so that --rerun-failed would pass
// them by.
void note_untested_cases(const fs::path& build_folder, bool are_any);
bool is_rerun_after_untested_cases(const fs::path& build_folder);

// Why assay:close failed the last run that it closed; empty if it did not.
void note_objection(const fs::path& build_folder, const std::string& objection);
std::string standing_objection(const fs::path& build_folder);

}  // namespace assay
