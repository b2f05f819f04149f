#pragma once

// Places points on a line, from differences that were measured between some of them.

#include <span>
#include <utility>
#include <vector>

#include "evidence/stats/estimate.hpp"

namespace assay::stats {

struct MeasuredDifference {
  std::size_t from = 0;
  std::size_t to = 0;
  Estimate value;    // the position of `to` less that of `from`; it has both bounds or none
  double error = 0;  // weighs it in the fit; only its proportion to the others' matters
};

// The positions are the weighted least-squares fit. The bounds between two points are the tightest that sums
// of measured bounds give, so they all hold whenever all measured ones do. Each measured interval is first
// moved to the fit, and widened on both sides by as far as it moved: differences that do not add up then give
// wide bounds, never contradictory or narrow ones. It takes cubic time.
class FittedDifferences {
 public:
  // Each difference is between two distinct points below `points`.
  FittedDifferences(std::size_t points, std::span<const MeasuredDifference> differences);

  // The lowest point that differences connect it with. That one's position is 0.
  std::size_t group_of(std::size_t point) const { return groups_[point]; }
  double position(std::size_t point) const { return positions_[point]; }

  // The position of `to` less that of `from`. Needs both in one group.
  Estimate between(std::size_t from, std::size_t to) const;

  // The points of a difference whose bounds the others contradict, if there is one.
  std::optional<std::pair<std::size_t, std::size_t>> contradicted() const { return contradicted_; }

 private:
  void fit(std::span<const MeasuredDifference> differences);
  void bound(std::span<const MeasuredDifference> differences);

  std::size_t points_;
  std::optional<std::pair<std::size_t, std::size_t>> contradicted_;
  std::vector<std::size_t> groups_;
  std::vector<double> positions_;
  std::vector<double> room_;  // at [from * points_ + to], how far that difference may exceed the fit's
};

}  // namespace assay::stats
