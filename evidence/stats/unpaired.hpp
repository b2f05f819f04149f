#pragma once

#include "evidence/stats/descriptive.hpp"
#include "evidence/stats/estimate.hpp"

namespace assay::stats {

// The 20% trimmed mean of `subject` less that of `reference`, for two independent samples of fixed size, with
// Yuen's (1974) interval; each bound errs with a chance of about `error_rate`. Each sample needs a value, and
// two for the bounds.
//
// It covers the scatter within the samples, and nothing that changed between taking one and taking the other.
Estimate unpaired_difference(const Values& reference, const Values& subject, double error_rate);

// How well a sample's centre is known.
struct CentreError {
  double variance = 0;
  double freedom = 0;  // at least 1
};

// For `trimmed_mean`, which must leave two values.
CentreError error_of_trimmed_mean(Values values, double fraction);

// How far a bound lies from the difference of two independent centres, after Welch (1947), if it may err with
// a chance of about `error_rate`.
double unpaired_margin(const CentreError& a, const CentreError& b, double error_rate);

// Turns a difference of logarithms into a ratio, which stays finite.
Estimate exponential_of(const Estimate& logarithm);

}  // namespace assay::stats
