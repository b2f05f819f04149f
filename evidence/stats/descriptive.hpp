#pragma once

#include <vector>

namespace assay::stats {

using Values = std::vector<double>;

// Each of these needs at least one value.

double mean(const Values& values);

// Interpolates linearly between order statistics (R's type 7). Reorders `values`; linear time.
double quantile_in_place(Values& values, double fraction);

double median(Values values);

// The mean after dropping `fraction` of the values, rounded down, from each end.
double trimmed_mean(Values values, double fraction);

// The median absolute deviation, scaled to equal the standard deviation of normal data.
double robust_deviation(Values values);

// From the robust deviation, as for normal data.
double standard_error_of_median(const Values& values);

}  // namespace assay::stats
