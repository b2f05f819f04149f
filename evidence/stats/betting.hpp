#pragma once

// Intervals that stay valid however often they are looked at and whenever the experiment stops.
//
// A bound is the furthest value against which a gambler would have multiplied a stake by 1 / error, betting
// on each observation that the truth lies beyond it (after Waudby-Smith and Ramdas, "Estimating means of
// bounded random variables by betting"). Against the true value the game is fair, so by Ville's inequality
// that happens with probability at most `error`, ever. Nothing is assumed about the shape of the noise.

#include "evidence/stats/descriptive.hpp"
#include "evidence/stats/estimate.hpp"

namespace assay::stats {

// The chance that each bound is wrong.
struct ErrorRates {
  double low = 0.01;
  double high = 0.01;
};

struct ClippedCentre {
  Estimate centre;
  double clip = 0;
};

// The clipped centre (Huber's location): the point around which deviations, each cut off at ±clip, average
// zero. It is the mean if the noise is symmetric or within the clip.
Estimate clipped_centre_at(const Values& values, double clip, ErrorRates errors);

// The same with a clip that suits the noise: `usual_clip`, which must not depend on `values`, times a power
// of three from 1/9 to 9. The five clips share the error rates, so choosing one from the data is safe.
ClippedCentre clipped_centre(const Values& values, double usual_clip, ErrorRates errors);

// What the same gamblers make of a stake of 1 by betting that the centre is above 0. If it is not, that ever
// reaches x with a chance of at most 1 / x, and so does the product over several runs of fresh values.
double odds_of_positive_centre(const Values& values, double usual_clip);

// The fewest values with which `clipped_centre` gives a bound at this error rate.
int fewest_values_for_bound(double error);

// The quantile at `fraction`, strictly between 0 and 1, of the distribution behind `values`.
Estimate quantile_interval(Values values, double fraction, ErrorRates errors);

}  // namespace assay::stats
