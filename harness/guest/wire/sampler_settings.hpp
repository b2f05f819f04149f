// What the runner asks of the CPU sampler, and what the sampler adds to the trace. Shared by both sides.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>

#include "harness/guest/wire/machine/machine.hpp"
#include "harness/guest/wire/trace_format.hpp"

namespace assay::probe {

// Each holds a decimal number: the SamplerSettings field of the same name.
inline constexpr const char* kEngineVariable = "ASSAY_PROBE_ENGINE";
inline constexpr const char* kEventVariable = "ASSAY_PROBE_EVENT";
inline constexpr const char* kRateVariable = "ASSAY_PROBE_RATE_HZ";
inline constexpr const char* kPrecisionVariable = "ASSAY_PROBE_PRECISION";

enum class Engine : uint8_t { perf, timer };

enum class Event : uint8_t {
  cpu_time,
  wall_time,
  page_faults,
  context_switches,
  cycles,
  instructions,
  cache_misses,
  branch_misses,
};

constexpr bool is_time(Event event) { return event == Event::cpu_time || event == Event::wall_time; }
constexpr bool needs_hardware(Event event) { return event >= Event::cycles; }

/// A sampling interrupt can cost 50 µs in a virtual machine. Much above this the host would make no progress.
inline constexpr uint64_t kHighestRateHz = 10'000;

struct SamplerSettings {
  Engine engine = Engine::perf;
  Event event = Event::cpu_time;
  uint64_t rate_hz = 1000;  ///< Per thread. 0 samples every occurrence of an event.
  uint8_t precision = 0;    ///< perf's precise_ip.

  uint64_t period_ns() const { return 1'000'000'000 / rate_hz; }
};

/// The bytes of stack that the kernel copies at each context switch.
inline constexpr uint32_t kSwitchStackBytes = 16 << 10;

/// The perf event behind `settings`, disabled.
inline perf_event_attr perf_attributes(const SamplerSettings& settings) {
  perf_event_attr attributes{};
  attributes.size = sizeof(attributes);
  attributes.disabled = 1;
  attributes.exclude_hv = 1;
  // A signal raised inside a system call would end sleeps and polls with EINTR, and restart a long fork for
  // ever.
  attributes.exclude_kernel = 1;
  attributes.type = needs_hardware(settings.event) ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE;
  if (is_time(settings.event)) {
    attributes.config = PERF_COUNT_SW_TASK_CLOCK;
    attributes.sample_period = settings.period_ns();
    return attributes;
  }

  attributes.freq = settings.rate_hz != 0;
  attributes.sample_period = attributes.freq ? settings.rate_hz : 1;
  attributes.precise_ip = settings.precision;
  attributes.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD;
  switch (settings.event) {
    case Event::page_faults:
      // Counted when a fault is resolved, and joined by an event for major faults. The count of all faults is
      // taken
      // on entry, where a pending signal can make the kernel give up and retry the fault for ever.
      attributes.config = PERF_COUNT_SW_PAGE_FAULTS_MIN;
      break;
    case Event::instructions:
      attributes.config = PERF_COUNT_HW_INSTRUCTIONS;
      break;
    case Event::cache_misses:
      attributes.config = PERF_COUNT_HW_CACHE_MISSES;
      break;
    case Event::branch_misses:
      attributes.config = PERF_COUNT_HW_BRANCH_MISSES;
      break;
    case Event::context_switches:
      // These happen only in the kernel. They raise no signal: the kernel copies the stack instead.
      attributes.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
      attributes.exclude_kernel = 0;
      attributes.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
      attributes.sample_regs_user = machine::kPerfRegisterMask;
      attributes.sample_stack_user = kSwitchStackBytes;
      break;
    default:
      attributes.config = PERF_COUNT_HW_CPU_CYCLES;
      break;
  }
  return attributes;
}

/// StackRecord::tag. Weights are nanoseconds for time, and occurrences for events.
enum class SampleKind : uint8_t { running, waiting };

/// One per trace, updated in place.
struct CpuSummaryRecord {
  RecordHeader header;
  uint64_t lost_to_full_trace;
  uint64_t lost_in_kernel;  ///< Events that the kernel counted but that came without a stack.
  uint64_t outside_timed_part;
  uint64_t timer_threads;  ///< Threads that were refused a perf event and took a timer.
  uint64_t unsampled_threads;
};

}  // namespace assay::probe
