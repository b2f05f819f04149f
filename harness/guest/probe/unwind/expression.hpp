// Evaluates the DWARF expressions found in unwind tables: PLT stubs, realigned stacks and hand-written
// assembly.
#pragma once

#include <cstdint>
#include <optional>

#include "harness/guest/probe/unwind/byte_reader.hpp"
#include "harness/guest/probe/unwind/stack_memory.hpp"
#include "harness/guest/wire/machine/machine.hpp"

namespace assay::probe {

/// Nothing if it needs an unknown register, unreadable memory or a branch. Safe in a signal handler.
std::optional<uintptr_t> evaluate_expression(ByteReader code, const machine::Registers& registers,
                                             StackMemory& memory, std::optional<uintptr_t> pushed_first);

}  // namespace assay::probe
