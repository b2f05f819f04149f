#include "harness/guest/probe/cpu/samples.hpp"

#include "harness/guest/probe/core/stack_table.hpp"
#include "harness/guest/probe/core/system.hpp"
#include "harness/guest/probe/core/trace.hpp"

namespace assay::probe {
namespace {

constinit CpuSummaryRecord* summary_record = nullptr;

}  // namespace

bool start_samples() {
  summary_record = static_cast<CpuSummaryRecord*>(reserve_record(sizeof(CpuSummaryRecord)));
  if (summary_record != nullptr) publish_record(summary_record->header, RecordType::cpu_summary);
  return summary_record != nullptr;
}

CpuSummaryRecord& cpu_summary() { return *summary_record; }

StackRecord* add_sample(const Stack& stack, SampleKind kind, uint64_t weight) {
  StackRecord* record = intern_stack(stack.frames, stack.end, static_cast<uint8_t>(kind));
  if (record == nullptr) {
    add_relaxed(summary_record->lost_to_full_trace, 1);
  } else {
    repeat_sample(*record, weight);
  }
  return record;
}

void repeat_sample(StackRecord& record, uint64_t weight) {
  add_relaxed(record.weight, weight);
  add_relaxed(record.hits, 1);
}

}  // namespace assay::probe
