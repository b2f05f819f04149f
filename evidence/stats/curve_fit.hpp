#pragma once

// Least-squares fits. Their arguments are of one length, and `x` has two different values at least.

#include "evidence/stats/descriptive.hpp"
#include "evidence/stats/estimate.hpp"

namespace assay::stats {

// The values must be positive.
Values logarithms(Values values);

struct LinearFit {
  double first = 0;  // the factors of the two columns
  double second = 0;
  Values residuals;

  double squares() const;
};

// y = first * u + second * v. Where the columns are parallel, `second` is 0.
LinearFit fit_columns(const Values& u, const Values& v, const Values& y);

// y = first + second * x.
LinearFit fit_line(const Values& x, const Values& y);

// The slope of that line through the estimates, and the least and the most that it can be with each y
// anywhere within its bounds. So they hold whenever those hold, however the errors are correlated.
Estimate bounded_slope(const Values& x, const std::vector<Estimate>& y);

inline constexpr double kSteepestPower = 8;

// y = offset + factor * (x / largest x)^exponent.
struct PowerFit {
  double offset = 0;  // never negative
  double factor = 0;
  double exponent =
      0;             // in whole thousandths up to kSteepestPower, so that no library's rounding shows in it
  Values residuals;  // as shares of y
  Values pull;       // positive where a larger y would raise the exponent
};

// For positive x and y, with relative errors alike at all points.
PowerFit fit_power_with_offset(const Values& x, const Values& y);

}  // namespace assay::stats
