#pragma once

#include "evidence/stats/descriptive.hpp"

namespace assay::stats {

// By how much `subject` exceeds `reference`, for two equally long series that were taken in alternation: the
// median of the differences between each value and the other series' values up to three places away (a local
// form of the Hodges-Lehmann estimator). Swapping the series negates it.
//
// A distance counts only if its differences scatter about as little as those of equal places. So series that
// drift quickly, or whose values are meant to vary from place to place, are compared place by place.
double shift_between_neighbours(const Values& reference, const Values& subject);

}  // namespace assay::stats
