// From the experiments on one target to a curve with intervals.
#pragma once

#include "evidence/sections/causal/causal_summary.hpp"

namespace assay {

// With fewer processes than this, runs of consecutive experiments are the units of an interval.
inline constexpr std::size_t kFewestCausalProcesses = 5;
// With more runnable threads than this, a paused thread hands its core to another.
inline constexpr double kCrowdedThreadsPerCore = 1.1;

struct UnitExperiment {
  std::size_t unit = 0;  // experiments of different units count as independent
  const CausalExperiment* experiment = nullptr;
};

// For each target, its experiments. They point into `profile`.
std::vector<std::vector<UnitExperiment>> experiments_by_target(const CausalProfile& profile);

struct CurveEstimate {
  Curve curve;
  std::optional<Estimate> mean_percent;
};

// `time_error` is the relative standard error of the target's own time, which all experiments share.
CurveEstimate estimate_curve(const std::vector<UnitExperiment>& experiments, std::size_t progress_point,
                             CurveMeasure measure, double time_error);

// The weighted least-squares fit that is never negative and never falls. Weights must be positive.
std::vector<double> monotone_fit(const std::vector<double>& values, const std::vector<double>& weights);

}  // namespace assay
