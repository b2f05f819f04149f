#pragma once

#include "harness/guest/wire/protocol.hpp"
#include "harness/os/launch.hpp"

namespace assay {

// What a machine offers for counting instructions.
struct InstructionCounters {
  // Each kind has a counter of its own, and one that is opened sees only its own cores.
  int kinds_of_core = 0;
  // What a hardware counter read after a short trial; absent if there is none.
  std::optional<std::int64_t> trial;
  bool has_valgrind = false;
  int error = 0;           // why no counter could be opened, as an errno
  int paranoid_level = 0;  // kernel.perf_event_paranoid
};

// The kinds of core that have counters, by the tree that is usually at /sys.
int count_kinds_of_core(const fs::path& sysfs);

// Hardware counters where they see every instruction, else Valgrind. Throws Error, with the cause, if there
// is neither.
protocol::Counter choose_instruction_counter(const InstructionCounters& offered);

// The same for this machine.
protocol::Counter choose_instruction_counter();

inline constexpr const char* kCounterMissedInstructions =
    "The hardware counter was not counting all the time, so its count would be too low. Stop other users of "
    "the counters, such as perf or the benchmark's own.";

// Makes the launch run under Valgrind, writing its counts under `results`. With `timed_part_only` the
// workload turns counting on and off.
void run_under_valgrind(Launch& launch, const fs::path& results, bool timed_part_only);

// The instructions of every process that wrote its count there; removes their files.
std::int64_t take_valgrind_count(const fs::path& results);

}  // namespace assay
