// Reads what the heap probe wrote.
#pragma once

#include "evidence/base/files.hpp"
#include "evidence/observation/heap_profile.hpp"
#include "harness/profilers/heap/allocator_symbols.hpp"
#include "harness/profilers/symbols/stack_namer.hpp"

namespace assay {

// One repetition: the traces of a process and its children. Amounts are added up, but the peak is that of the
// image with the highest. Stacks are numbers from `namer`; the profile's own tables stay empty.
// Throws Error if a trace is damaged.
HeapProfile read_heap_traces(const fs::path& folder, StackNamer& namer, DirectAllocationFinder& finder);

// Adds a repetition's amounts, gaps and costs, and what it found out about the hooks.
void add_heap_repetition(HeapProfile& sum, const HeapProfile& repetition);

// Replaces each stack's number by its entry in `numbers`, and merges the rows that become alike.
void renumber_heap_stacks(HeapProfile& profile, const std::vector<int>& numbers);

}  // namespace assay
