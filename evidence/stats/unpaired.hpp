#pragma once

#include "evidence/stats/descriptive.hpp"
#include "evidence/stats/estimate.hpp"

namespace assay::stats {

struct TrimmedMean {
  double value = 0;
  double variance = 0;  // of that value
  double freedom = 0;   // for Student's t
};

// Drops `fraction` of the values, rounded down, from each end. Two must be left.
TrimmedMean trimmed_mean_with_error(Values values, double fraction);

// The 20% trimmed mean of `subject` less that of `reference`, for two independent samples of fixed size, with
// Yuen's (1974) interval; each bound errs with a chance of about `error_rate`. Each sample needs a value, and
// two for the bounds.
//
// It covers the scatter within the samples, and nothing that changed between taking one and taking the other.
Estimate unpaired_difference(const Values& reference, const Values& subject, double error_rate);

// Turns a difference of logarithms into a ratio, which stays finite.
Estimate exponential_of(const Estimate& logarithm);

}  // namespace assay::stats
