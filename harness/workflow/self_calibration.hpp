#pragma once

#include "evidence/observation/workload.hpp"

namespace assay {

// The benchmark library that chose the length of the arm's command, going by `output`, the start of what one
// process printed. Absent unless that is plain: a unit test may only link such a library, and a tool may only
// show its results.
std::optional<WorkloadKind> self_calibrating_library(const WorkloadFacts& workload, Arm arm,
                                                     std::string_view output);

}  // namespace assay
