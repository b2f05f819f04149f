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
  attributes.pinned = 1;  // a counter that had to share the hardware reads as nothing rather than too little
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  attributes.enable_on_exec = start_on_exec ? 1 : 0;
  return static_cast<int>(::syscall(SYS_perf_event_open, &attributes, pid, -1, -1, PERF_FLAG_FD_CLOEXEC));
}

// 0 if it cannot be read.
inline std::int64_t read_instruction_counter(int counter) {
  std::int64_t count = 0;
  return ::read(counter, &count, sizeof count) == sizeof count ? count : 0;
}

}  // namespace assay
