// Walks stacks by their .eh_frame tables, so ordinary optimised code needs no frame pointers.
//
// Everything here is safe in a signal handler and in an allocation hook: no lock, allocation, exception or
// errno, and about 2 KiB of stack. scan_modules() must have run.
#pragma once

#include <ucontext.h>

#include <span>

#include "harness/guest/wire/machine/machine.hpp"
#include "harness/guest/wire/trace_format.hpp"

namespace assay::probe {

struct Stack {
  std::span<Frame> frames;  ///< Innermost first: the start of the caller's buffer.
  StackEnd end = StackEnd::broken;
};

class RecentSteps;

/// The stack that a signal interrupted on the calling thread. With the thread's own `recent` steps it is
/// faster.
Stack unwind_context(const ucontext_t& context, std::span<Frame> buffer, RecentSteps* recent = nullptr);

/// The calling thread's stack, from the caller of this function outwards, less its first `skipped` frames.
Stack unwind_here(std::span<Frame> buffer, size_t skipped = 0);

/// Another thread's stack, from a copy that starts at its stack pointer. Only that and the pc must be known.
/// The caller keeps libraries from being unloaded meanwhile.
Stack unwind_copy(const machine::Registers& registers, std::span<const char> copy, std::span<Frame> buffer);

}  // namespace assay::probe
