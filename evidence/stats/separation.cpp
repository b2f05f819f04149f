#include "evidence/stats/separation.hpp"

#include <algorithm>
#include <span>

namespace assay::stats {

std::optional<Estimate> shift_between_extremes(const Values& before, const Values& after, double error) {
  std::size_t count = 1;
  for (double orders = 2; orders * error < 1 && count <= before.size(); ++count)
    orders *= (4.0 * count + 2) / (count + 1);
  if (count > before.size()) return std::nullopt;
  const auto earlier = std::ranges::minmax(std::span(before).first(count));
  const auto later = std::ranges::minmax(std::span(after).first(count));
  Values shifts;
  for (std::size_t i = 0; i < count; ++i) shifts.push_back(after[i] - before[i]);
  return Estimate{median(shifts), later.min - earlier.max, later.max - earlier.min};
}

}  // namespace assay::stats
