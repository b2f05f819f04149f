// Writes samples to the trace. Safe in a signal handler.
#pragma once

#include "harness/guest/probe/unwind/unwinder.hpp"
#include "harness/guest/wire/sampler_settings.hpp"

namespace assay::probe {

/// Adds the summary record to a newly opened trace. Nothing else here may be called unless it succeeded.
bool start_samples();

CpuSummaryRecord& cpu_summary();

/// Returns the stack's record, or null if the sample was lost.
StackRecord* add_sample(const Stack& stack, SampleKind kind, uint64_t weight);
void repeat_sample(StackRecord& record, uint64_t weight);

}  // namespace assay::probe
