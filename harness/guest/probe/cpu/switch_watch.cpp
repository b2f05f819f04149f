// Unwinds the stacks that the kernel copies into a ring buffer at each context switch.
#include <algorithm>
#include <bit>

#include "harness/guest/probe/core/system.hpp"
#include "harness/guest/probe/cpu/perf_event.hpp"
#include "harness/guest/probe/cpu/samples.hpp"
#include "harness/guest/probe/cpu/ticker.hpp"
#include "harness/guest/probe/cpu/watcher.hpp"

namespace assay::probe {
namespace {

constexpr size_t kLargestRingBytes = 2 << 20;
constexpr size_t kSmallestRingBytes = 64 << 10;
constexpr size_t kStackWords = kSwitchStackBytes / sizeof(uint64_t);

/// A sample as perf_attributes() asks for it.
struct SwitchSample {
  perf_event_header header;
  uint64_t kernel_pc;
  uint64_t period;  ///< In a record of lost samples, their number.
  uint64_t register_abi;
  std::array<uint64_t, machine::kPerfRegisters.size()> registers;
  uint64_t pc;
  uint64_t stack_room;
  std::array<uint64_t, kStackWords + 1> stack;  ///< After `stack_room` bytes, the number that were filled.
};

constinit std::array<PerfEvent, kMostThreads> switch_events{};
constinit std::array<uint64_t, sizeof(SwitchSample) / sizeof(uint64_t)> switch_words{};
constinit std::array<Frame, kDeepestStack> switch_frames{};
constinit perf_event_attr switch_attributes{};

void add_switch(const SwitchSample& sample) {
  if (sample.register_abi == PERF_SAMPLE_REGS_ABI_NONE || sample.stack_room > kSwitchStackBytes) {
    add_relaxed(cpu_summary().lost_in_kernel, 1);
    return;
  }
  machine::Registers registers{};
  for (size_t i = 0; i < sample.registers.size(); ++i)
    registers.set(machine::kPerfRegisters[i], sample.registers[i]);
  registers.pc = sample.pc;
  registers.was_interrupted = true;
  const size_t filled = std::min(sample.stack_room, sample.stack[sample.stack_room / sizeof(uint64_t)]);
  const std::span copy(reinterpret_cast<const char*>(sample.stack.data()), filled);
  add_sample(unwind_copy(registers, copy, switch_frames), SampleKind::running, sample.period);
}

void drain_switches(Thread& thread, uint64_t /*elapsed_ns*/) {
  static constinit SwitchSample sample{};
  // One ring's worth at most: a thread that switches faster than we unwind must not keep us here.
  size_t budget = kLargestRingBytes / kSwitchStackBytes;
  while (budget-- > 0 && switch_events[thread.index].take_record(switch_words)) {
    __builtin_memcpy(&sample, switch_words.data(), sizeof(sample));
    if (sample.header.type == PERF_RECORD_SAMPLE) add_switch(sample);
    if (sample.header.type == PERF_RECORD_LOST) add_relaxed(cpu_summary().lost_in_kernel, sample.period);
  }
}

/// Locked memory is rationed, so the ring is as large as the kernel allows.
bool begin_switch_watch(Thread& thread) {
  if (switch_attributes.size == 0) switch_attributes = perf_attributes(sampler_settings_from_environment());
  for (size_t bytes = kLargestRingBytes; bytes >= kSmallestRingBytes; bytes /= 2) {
    if (switch_events[thread.index].open(switch_attributes, bytes, 0)) return true;
  }
  return false;
}

void end_switch_watch(Thread& thread, bool is_inherited) {
  if (is_inherited) {
    switch_events[thread.index].close_inherited();
  } else {
    switch_events[thread.index].close();
  }
}

}  // namespace

const Watch kSwitchWatch = {begin_switch_watch, drain_switches, end_switch_watch};

}  // namespace assay::probe
