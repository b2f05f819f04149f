#pragma once

// The CMake code through which ctest learns of cases and of their results.

#include "harness/workflow/ctest_run.hpp"

namespace assay {

inline constexpr int kCtestSkipCode = 77;

// One test for each case, which runs `command` and the case. If there is none, or `registration` is absent
// because its manifest is malformed, one test called `fallback_name` that fails with the cause.
std::string ctest_script(const std::optional<Registration>& registration, const std::string& fallback_name,
                         const Command& command);

// What CTest reads from a test's output and passes on to CDash: the figures, and the record as an attachment.
std::string ctest_measurements(const Evidence& evidence);

}  // namespace assay
