#pragma once

// --only-affected under CTest. assay:open surveys the cases, and leaves a note for each unaffected one. Its
// test reads that note and nothing that grows with the suite.

#include "harness/workflow/ctest/ctest_run.hpp"
#include "harness/workflow/suite/select_cases.hpp"

namespace assay {

// For assay:open. `programs` point into `registrations`, and `state` is the run's folder in the build.
void select_ctest_cases(const Registrations& registrations, std::vector<ListedProgram> programs, OpenRun& run,
                        const fs::path& state);

// Why the case of that registration and listed name passes unmeasured; absent if it does not.
std::optional<std::string> noted_grounds(const fs::path& state, const std::string& registered_name,
                                         const std::string& listed_name);

// What assay:open surveyed; absent if nothing.
std::optional<ReachLog> noted_reach(const fs::path& state);

}  // namespace assay
