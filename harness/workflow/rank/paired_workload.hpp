#pragma once

#include "evidence/observation/workload.hpp"

namespace assay {

// The comparison of two alternatives, each of which is a workload with no baseline. It has no name yet.
// Throws Error if they differ in something that both arms of an experiment share.
WorkloadFacts paired_workload(WorkloadFacts baseline, WorkloadFacts candidate);

}  // namespace assay
