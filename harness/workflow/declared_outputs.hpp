#pragma once

#include "evidence/observation/workload.hpp"

namespace assay {

// Throws Error if an output holds something that the command needs, since outputs are set aside while it
// runs.
void check_outputs(const WorkloadFacts& workload);

// An output that both arms would write. Absent if each has its own.
std::optional<std::string> shared_output(const WorkloadFacts& workload);

}  // namespace assay
