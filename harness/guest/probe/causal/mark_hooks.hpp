#pragma once

#include <cstdint>

namespace assay::probe {

/// Counts the visits that the calling thread has held back. For the end of the thread.
void hand_in_visits();

/// Makes the timed calls of a callable or a benchmark case count as progress. A BracketListener.
void count_timed_calls(int64_t depth, uint64_t calls);

}  // namespace assay::probe
