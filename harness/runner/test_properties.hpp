#pragma once

// What CTest does with a test's properties.

#include "evidence/observation/existing_test.hpp"
#include "harness/os/environment.hpp"

namespace assay {

// Applies ENVIRONMENT, then ENVIRONMENT_MODIFICATION. Throws Error if a modification is malformed.
void apply_test_environment(const TestProperties& test, Environment& environment);

struct TestResult {
  enum class Status { passed, skipped, failed };

  Status status = Status::passed;
  std::string cause;  // of a failure, as a predicate: "exited with code 2"
};

// For a process that exited by itself. `output` is both of its streams. Throws Error if a regex is malformed.
TestResult judge_test(const TestProperties& test, int exit_code, std::string_view output);

}  // namespace assay
