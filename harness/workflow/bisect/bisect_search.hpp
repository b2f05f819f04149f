#pragma once

#include <cstddef>
#include <functional>

namespace assay {

enum class Speed { fast, slow, unknown };

// The first slow position is one of first..last.
struct SuspectRange {
  std::size_t first = 0;
  std::size_t last = 0;
};

// Searches `count` commits, oldest first, of which the last is known to be slow and whose parent is fast.
// Asks `speed_at` about each position at most once. The range is wider than one only if all the others in it
// are unknown.
SuspectRange find_first_slow(std::size_t count, const std::function<Speed(std::size_t)>& speed_at);

}  // namespace assay
