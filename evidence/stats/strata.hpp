#pragma once

// The mean over groups of values, where a group's values share an effect and so are not independent.

#include "evidence/stats/betting.hpp"

namespace assay::stats {

// Bounds the mean of the distribution behind `centres`, by Student's t. They come in whole blocks of `block`,
// each of which may be a stratified sample; if that has cancelled their differences, the blocks' means give
// the interval. The error rates are spread over all numbers of blocks, so one may look after each. There is
// no bound before the second.
Estimate mean_of_blocks(const Values& centres, std::size_t block, ErrorRates errors);

// Whether the groups' medians scatter far more than the noise within the groups explains. False if too few
// groups have several values to tell.
bool groups_differ(const std::vector<Values>& groups);

}  // namespace assay::stats
