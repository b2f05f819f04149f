#include "evidence/studies/history/drift.hpp"

namespace assay {
namespace {

// Every short length is tried, and long ones about an eighth apart.
std::size_t next_stretch_length(std::size_t length) { return length + 1 + length / 8; }

// Calls `visit` with the first and last point of each stretch of two steps or more that is tried. For each
// last point the shortest comes first, and the longest starts at the chain's origin.
void for_each_stretch(const std::vector<ChainedPoint>& points, const auto& visit) {
  std::vector<std::vector<std::size_t>> successors(points.size());
  std::vector<std::size_t> pending;
  for (std::size_t index = points.size(); index-- > 0;) {
    const auto& baseline = points[index].point.baseline;
    (baseline ? successors[*baseline] : pending).push_back(index);
  }
  std::vector<std::size_t> path;  // from the origin to the point at hand
  while (!pending.empty()) {
    const std::size_t last = pending.back();
    pending.pop_back();
    pending.insert(pending.end(), successors[last].begin(), successors[last].end());
    const std::size_t depth = points[last].depth;
    path.resize(depth);
    path.push_back(last);
    for (std::size_t length = 2; length < depth; length = next_stretch_length(length))
      visit(path[depth - length], last);
    if (depth >= 2) visit(path[0], last);
  }
}

}  // namespace

std::vector<Drift> find_drifts(const std::vector<ChainedPoint>& points, const DriftLimit& limit) {
  constexpr double kRounding = 1e-9;
  std::int64_t stretches = 0;
  for_each_stretch(points, [&](std::size_t, std::size_t) { ++stretches; });

  const auto least_worsening = [&](const Estimate& change) {
    return limit.higher_is_better ? 1 / *change.high : *change.low;
  };
  std::map<std::int64_t, Drift> by_origin;
  for_each_stretch(points, [&](std::int64_t first, std::int64_t last) {
    const ChainedChange sum = points[last].uncaught - points[first].uncaught;
    if (sum.steps < 2) return;
    const Estimate change = sum.interval(limit.error_rate / stretches);
    const std::int64_t origin = *points[last].point.origin;
    const auto known = by_origin.find(origin);
    const double to_beat =
        known == by_origin.end() ? 1 + limit.max_slowdown : least_worsening(known->second.change);
    if (least_worsening(change) <= to_beat + kRounding) return;
    const std::int64_t all_steps = points[last].total.steps - points[first].total.steps;
    const std::int64_t accepted = points[last].accepted_steps - points[first].accepted_steps;
    by_origin[origin] = {first,     last,
                         sum.steps, all_steps - sum.steps - accepted,
                         change,    accepted > 0 ? std::optional(accepted) : std::nullopt};
  });

  std::vector<Drift> drifts;
  drifts.reserve(by_origin.size());
  for (const auto& entry : by_origin) drifts.push_back(entry.second);
  return drifts;
}

}  // namespace assay
