// Gives equal stacks one record in the trace. Lock-free and safe in a signal handler.
#pragma once

#include <span>

#include "harness/guest/wire/trace_format.hpp"

namespace assay::probe {

/// The record of this stack, whose counters the caller updates atomically. Null when the trace is full.
/// The index is a cache of fixed size: a stack that fell out of it gets a second record.
StackRecord* intern_stack(std::span<const Frame> frames, StackEnd end, uint8_t tag);

/// A new record, for a caller with an index of its own. Null when the trace is full.
StackRecord* append_stack(std::span<const Frame> frames, StackEnd end, uint8_t tag = 0, uint32_t hash = 0);

/// For the child of a fork, which has a new trace.
void forget_stacks();

}  // namespace assay::probe
