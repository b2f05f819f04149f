#pragma once

#include "harness/guest/wire/protocol.hpp"
#include "harness/os/launch.hpp"

namespace assay {

// Hardware counters where the machine has them, else Valgrind. Throws Error if it has neither.
protocol::Counter choose_instruction_counter();

// Makes the launch run under Valgrind, writing its counts under `results`. With `timed_part_only` the
// workload turns counting on and off.
void run_under_valgrind(Launch& launch, const fs::path& results, bool timed_part_only);

// The instructions of every process that wrote its count there; removes their files.
std::int64_t take_valgrind_count(const fs::path& results);

}  // namespace assay
