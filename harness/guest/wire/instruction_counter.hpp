#pragma once

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

namespace assay {

// A stopped hardware counter of user-mode instructions, for `pid` (0 is the caller) and whatever it starts
// from now on. Negative, with errno set, if the machine has none.
inline int open_instruction_counter(pid_t pid, bool start_on_exec) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = PERF_TYPE_HARDWARE;
  attributes.config = PERF_COUNT_HW_INSTRUCTIONS;
  attributes.disabled = 1;
  attributes.inherit = 1;
  // Not pinned: a child's pinned counter that loses its place stops both clocks, and its parent's reads as
  // whole.
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  attributes.enable_on_exec = start_on_exec ? 1 : 0;
  return static_cast<int>(::syscall(SYS_perf_event_open, &attributes, pid, -1, -1, PERF_FLAG_FD_CLOEXEC));
}

// Stands for a count that would be too low.
inline constexpr std::int64_t kUncountedInstructions = -1;

// The count so far. kUncountedInstructions if it cannot be read, or if the counter was ever on without
// counting, as when it shares the hardware with others or its thread is on another kind of core.
inline std::int64_t read_instruction_counter(int counter) {
  struct {
    std::uint64_t count, enabled_ns, running_ns;
  } reading{};
  const bool is_whole =
      ::read(counter, &reading, sizeof reading) == sizeof reading && reading.running_ns >= reading.enabled_ns;
  return is_whole ? static_cast<std::int64_t>(reading.count) : kUncountedInstructions;
}

// Both are uncounted if either argument is.
constexpr std::int64_t instructions_between(std::int64_t before, std::int64_t after) {
  return before < 0 || after < before ? kUncountedInstructions : after - before;
}
constexpr std::int64_t sum_of_instructions(std::int64_t one, std::int64_t other) {
  return one < 0 || other < 0 ? kUncountedInstructions : one + other;
}

}  // namespace assay
