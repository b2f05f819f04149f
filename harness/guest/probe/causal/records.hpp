// The causal tool's part of the trace. Lock-free and safe in a signal handler.
#pragma once

#include "harness/guest/probe/unwind/unwinder.hpp"
#include "harness/guest/wire/causal_format.hpp"

namespace assay::probe {

/// Adds the summary to a newly opened trace. Nothing else here may be called unless it succeeded.
bool start_causal_records();

CausalSummaryRecord& causal_summary();

/// The number by which other records name this stack; 0 if it was lost.
uint32_t record_stack(const Stack& stack);

/// The one record of this site and role. If there is no room, a record that nobody reads.
CausalSiteRecord& record_site(uint64_t key, uint32_t role, const Stack* stack);

void record_sample(const CausalSampleRecord& sample);
void record_wait(const WaitEdge& edge, int64_t waited_ns);
void record_experiment(const CausalExperimentRecord& experiment);

constexpr uint64_t mix_key(uint64_t key, uint64_t value) {
  const uint64_t mixed = (key ^ (key >> 31) ^ value) * 0x9e37'79b9'7f4a'7c15;
  return (mixed ^ (mixed >> 29)) | 1;
}

}  // namespace assay::probe
