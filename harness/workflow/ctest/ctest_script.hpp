#pragma once

// The CMake code through which ctest learns of cases and of their results.

#include "harness/workflow/ctest/ctest_run.hpp"

namespace assay {

inline constexpr int kCtestSkipCode = 77;

// One test for each case of this shard, which runs `command` and the case. It runs alone, unless it is to be
// a CtestJob. If the program has no case, or `registration` is absent because its manifest is malformed,
// every shard gets one test called `fallback_name` that fails with the cause.
std::string ctest_script(const std::optional<Registration>& registration, const std::string& fallback_name,
                         const Command& command);

// What CTest reads from a test's output and passes on to CDash: the figures, and the record as an attachment.
std::string ctest_measurements(const Evidence& evidence);

}  // namespace assay
