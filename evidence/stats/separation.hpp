#pragma once

#include <optional>

#include "evidence/stats/descriptive.hpp"
#include "evidence/stats/estimate.hpp"

namespace assay::stats {

// Bounds on the shift from `before` to `after`, which are paired and equally many, from the extremes of their
// first n values. n is the least for which each bound is wrong with a chance of at most `error`: if nothing
// is shifted, all of one sample lie above all of the other once in C(2n, n) times at most. That holds for any
// shape of noise, and also if each pair has a distribution of its own. Absent with fewer values.
std::optional<Estimate> shift_between_extremes(const Values& before, const Values& after, double error);

}  // namespace assay::stats
