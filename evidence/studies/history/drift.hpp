#pragma once

#include "evidence/studies/history/chain.hpp"

namespace assay {

struct DriftLimit {
  double max_slowdown = 0.02;
  bool higher_is_better = false;
  double error_rate = 0.01;  // of any false flag among these points
};

// Looks along every chain for a stretch whose uncaught steps are shown to add up to more than the limit.
// Returns at most one for each chain, oldest first. Takes O(n log n) time.
std::vector<Drift> find_drifts(const std::vector<ChainedPoint>& points, const DriftLimit& limit);

}  // namespace assay
