#pragma once

#include "harness/project/arms/baseline.hpp"

namespace assay {

// Gives the candidate's programs the debug information that they were built without, so that a profile can
// name inlined functions and lines. It builds a copy with -g in the baseline cache, and each file of it whose
// code is the candidate's to the byte becomes that file's separate debug file. If that fails, it only says
// so.
void provide_debug_information(const Baseline& baseline);

}  // namespace assay
