#pragma once

#include "evidence/stats/descriptive.hpp"
#include "evidence/studies/sweeps/sweep.hpp"

namespace assay {

inline constexpr std::size_t kFewestSizesForGrowth = 3;

// Sizes rise; they and the estimates are positive. Only the shape of the band counts, so it may be relative
// to any one point. A rate has no fixed cost. Absent with too few sizes.
std::optional<Growth> fit_growth(const stats::Values& sizes, const std::vector<Estimate>& values,
                                 bool may_have_fixed_cost);

// The slope of the logarithms over the points from `begin` up to `end`, of which there are two at least.
Estimate log_slope(const stats::Values& sizes, const std::vector<Estimate>& values, std::size_t begin,
                   std::size_t end);

// The same over the larger half of the sizes.
Estimate last_log_slope(const stats::Values& sizes, const std::vector<Estimate>& values);

// One over a positive estimate. A bound that is not positive leaves the other side open.
Estimate reciprocal(const Estimate& value);

Estimate scaled(const Estimate& value, double positive_factor);

}  // namespace assay
