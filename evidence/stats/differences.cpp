#include "evidence/stats/differences.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace assay::stats {
namespace {

constexpr double kNoBound = std::numeric_limits<double>::infinity();

struct Spring {
  double weight = 0;
  double length = 0;

  void join(Spring other) {
    if (other.weight <= 0) return;
    weight += other.weight;
    length += (other.length - length) * (other.weight / weight);
  }
};

}  // namespace

FittedDifferences::FittedDifferences(std::size_t points, std::span<const MeasuredDifference> differences)
    : points_(points), groups_(points), positions_(points), room_(points * points, kNoBound) {
  fit(differences);
  const auto excludes_fit = [&](const MeasuredDifference& each) {
    const double fitted = positions_[each.to] - positions_[each.from];
    const double rounding = 1e-9 * std::max(std::abs(fitted), 1.0);
    return each.value.above(fitted + rounding) || each.value.below(fitted - rounding);
  };
  const auto contradicted = std::ranges::find_if(differences, excludes_fit);
  // More than noise is then at fault, and a fault grows with the difference, not with its noise.
  if (contradicted != differences.end()) {
    contradicted_ = {contradicted->from, contradicted->to};
    constexpr double kPartAtFault = 0.25;
    std::vector<MeasuredDifference> doubted(differences.begin(), differences.end());
    for (MeasuredDifference& each : doubted) each.error += kPartAtFault * std::abs(each.value.estimate);
    fit(doubted);
  }
  bound(differences);
}

// Takes out one point after another, the highest first, and connects its neighbours in its place. Unlike the
// normal equations this never subtracts weights, so exact differences and rough ones can be mixed.
void FittedDifferences::fit(std::span<const MeasuredDifference> differences) {
  std::vector<Spring> springs(points_ *
                              points_);  // at [high * points_ + low], from the low point to the high
  for (const MeasuredDifference& each : differences) {
    const double error = std::clamp(each.error, 1e-15, 1e30);
    const auto [low, high] = std::minmax(each.from, each.to);
    springs[high * points_ + low].join(
        {1 / (error * error), each.to == high ? each.value.estimate : -each.value.estimate});
  }
  std::vector<double> totals(points_);
  for (std::size_t point = points_; point-- > 0;) {
    const Spring* own = &springs[point * points_];
    for (std::size_t low = 0; low < point; ++low) totals[point] += own[low].weight;
    for (std::size_t high = 0; high < point; ++high) {
      for (std::size_t low = 0; own[high].weight > 0 && low < high; ++low) {
        springs[high * points_ + low].join(
            {own[low].weight * (own[high].weight / totals[point]), own[low].length - own[high].length});
      }
    }
  }
  for (std::size_t point = 0; point < points_; ++point) {
    groups_[point] = point;
    Spring pull;
    for (std::size_t low = 0; low < point; ++low) {
      const Spring& spring = springs[point * points_ + low];
      if (spring.weight > 0) groups_[point] = groups_[low];
      pull.join({spring.weight, positions_[low] + spring.length});
    }
    positions_[point] = pull.length;
  }
}

// Floyd and Warshall's shortest paths. No room is negative, so no cycle is.
void FittedDifferences::bound(std::span<const MeasuredDifference> differences) {
  const auto allow = [&](std::size_t from, std::size_t to, double room) {
    double& known = room_[from * points_ + to];
    known = std::min(known, std::max(room, 0.0));
  };
  for (std::size_t point = 0; point < points_; ++point) allow(point, point, 0);
  for (const MeasuredDifference& each : differences) {
    if (!each.value.is_bounded()) continue;
    const double misfit = std::abs(positions_[each.to] - positions_[each.from] - each.value.estimate);
    allow(each.from, each.to, *each.value.high - each.value.estimate + misfit);
    allow(each.to, each.from, each.value.estimate - *each.value.low + misfit);
  }
  for (std::size_t via = 0; via < points_; ++via) {
    const double* onward = &room_[via * points_];
    for (std::size_t from = 0; from < points_; ++from) {
      double* own = &room_[from * points_];
      const double first_leg = own[via];
      if (first_leg == kNoBound) continue;
      for (std::size_t to = 0; to < points_; ++to) own[to] = std::min(own[to], first_leg + onward[to]);
    }
  }
}

Estimate FittedDifferences::between(std::size_t from, std::size_t to) const {
  const double fitted = positions_[to] - positions_[from];
  const double above = room_[from * points_ + to];
  if (above == kNoBound) return {fitted};
  return {fitted, fitted - room_[to * points_ + from], fitted + above};
}

}  // namespace assay::stats
