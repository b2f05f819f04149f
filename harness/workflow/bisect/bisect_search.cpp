#include "harness/workflow/bisect/bisect_search.hpp"

#include <optional>
#include <vector>

namespace assay {
namespace {

// Commits that do not build come in runs, so the best try is the middle of the longest untried stretch.
std::optional<std::size_t> next_try(const SuspectRange& range, const std::vector<bool>& tried) {
  std::optional<std::size_t> best;
  std::size_t longest = 0;
  std::size_t length = 0;
  for (std::size_t position = range.first; position < range.last; ++position) {
    length = tried[position] ? 0 : length + 1;
    if (length <= longest) continue;
    longest = length;
    best = position - length / 2;
  }
  return best;
}

}  // namespace

SuspectRange find_first_slow(std::size_t count, const std::function<Speed(std::size_t)>& speed_at) {
  SuspectRange range{0, count - 1};
  std::vector<bool> tried(count);
  while (const auto position = next_try(range, tried)) {
    tried[*position] = true;
    const Speed speed = speed_at(*position);
    if (speed == Speed::fast) range.first = *position + 1;
    if (speed == Speed::slow) range.last = *position;
  }
  return range;
}

}  // namespace assay
