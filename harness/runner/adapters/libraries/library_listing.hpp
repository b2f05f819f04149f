#pragma once

#include "harness/runner/adapters/libraries/library_program.hpp"

namespace assay {

// Runs the program to find its benchmarks, each of which makes one call. A test case that fails where it may
// have been about to run one is a case too, so that its failure is not lost.
std::vector<ListedCase> list_library_benchmarks(ArmRunner& runner, WorkloadKind kind);

}  // namespace assay
