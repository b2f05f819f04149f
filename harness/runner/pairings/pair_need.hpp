#pragma once

// Which pairs may run while other cases are measured.

#include "evidence/observation/observations.hpp"
#include "harness/os/job.hpp"
#include "harness/runner/shape.hpp"

namespace assay {

// Whether any pair of a comparison could. If not, no other case may be under way meanwhile.
bool may_run_beside_others(const WorkloadFacts& workload, const Plan& plan);

// What the experiment's next pair needs, where `jobs` run at once. One core is enough if the pairing uses
// only one, solo pairs have shown one thread, and the processes are so small that those of all jobs fit into
// the caches together. It rests on earlier pairs only.
Need need_of_pair(const Observations& so_far, Pairing pairing, Length length, int jobs = jobs_at_once());

}  // namespace assay
