#pragma once

#include <cstdint>

namespace assay::probe {

/// Makes the timed calls of a callable or a benchmark case count as progress. A BracketListener.
void count_timed_calls(int64_t depth, uint64_t calls);

}  // namespace assay::probe
