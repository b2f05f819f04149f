#pragma once

// Adds up paired ratios from independent experiments. docs/history.md gives the reasoning.

#include "evidence/gate/experiment.hpp"

namespace assay {

// A sum of log ratios, with what its interval needs. Sums of one chain may be subtracted from each other.
struct ChainedChange {
  // How far the truth may lie to one side, as the scale of a sub-Gaussian tail.
  struct Spread {
    double sum = 0;
    double sum_of_squares = 0;
  };

  double log_ratio = 0;
  Spread below;
  Spread above;
  std::int64_t steps = 0;         // that were measured: the others would dilute the scatter
  double squared_log_ratios = 0;  // gives the scatter of the steps

  // The ratio. Each bound errs with a chance of about `error_rate` at most.
  Estimate interval(double error_rate) const;

  // Smaller is more precise.
  double uncertainty() const { return below.sum_of_squares + above.sum_of_squares; }
};

ChainedChange operator+(const ChainedChange& a, const ChainedChange& b);
ChainedChange operator-(const ChainedChange& a, const ChainedChange& b);

// One step. Absent if `ratio` is a difference, is not positive, or has no bound at all.
std::optional<ChainedChange> step_of(const Ratio& ratio);

}  // namespace assay
