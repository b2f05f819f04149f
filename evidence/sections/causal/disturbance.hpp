// A shared machine takes the core away in bursts, which lengthen one window of a pair and not the other.
#pragma once

#include "evidence/sections/causal/curve.hpp"

namespace assay {

struct DisturbanceWeights {
  std::vector<double> weights;  // for each experiment, above 0 and at most 1
  double widening = 1;          // of an interval that takes the weights for given
};

// Huber's weights for experiments with one target and speed-up. They judge the gain per unit of delay, so the
// phases of a program in which the target does not run are no outliers.
DisturbanceWeights weigh_disturbances(const std::vector<UnitExperiment>& experiments);

}  // namespace assay
