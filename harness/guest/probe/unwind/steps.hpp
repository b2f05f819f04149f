// The ways to go from one frame to its caller. Each changes the registers only if it returns Step::moved or
// Step::guessed. All are safe in a signal handler.
#pragma once

#include "harness/guest/probe/core/modules.hpp"
#include "harness/guest/probe/unwind/stack_memory.hpp"
#include "harness/guest/probe/unwind/step_cache.hpp"
#include "harness/guest/wire/machine/machine.hpp"

namespace assay::probe {

enum class Step : uint8_t { moved, guessed, outermost, failed };

/// The recipe for an instruction in `module`, from a cache if it can be; needs_full_rules if it has none or a
/// complicated one.
QuickStep quick_step_at(const Module& module, uintptr_t instruction);

/// Recovers every register that the tables describe. Without a table it knows signal frames and PLT stubs,
/// and last of all guesses from the frame pointer. `module` may be null.
Step full_step(const Module* module, machine::Registers& registers, StackMemory& memory);

/// For a frame that is based on a frame pointer whose value is unknown: searches the stack for the return
/// address of a call that could have entered this function, and sets the frame pointer to match.
bool search_for_frame_pointer(const Module& module, machine::Registers& registers, StackMemory& memory);

}  // namespace assay::probe
