#pragma once

#include "harness/workflow/suite/case_queue.hpp"

namespace assay {

// As many as were asked for, or as this process has cores for. Says so on standard error if that is fewer.
int usable_jobs(int asked);

// Measures the queue in worker processes, of which `jobs` run at once. Every request ends, as unmeasured if
// its worker was lost. They end in their order, unless they share their time. The evidence has no
// observations.
void measure_in_jobs(CaseQueue queue, int jobs, const CaseEndListener& on_end);

}  // namespace assay
