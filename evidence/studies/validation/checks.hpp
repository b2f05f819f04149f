#pragma once

// The checks on measured workloads. A figure within its limit passes only if the truth behind it is precise
// enough to have shown a miss; one beyond its limit fails unless the noise of the measurement can explain it.

#include "evidence/studies/validation/validation.hpp"

namespace assay {

inline constexpr double kMostOverheadPercent = 3;

// How far a prediction may be from the truth, in points of time saved.
double prediction_limit(TargetKind kind);

// Whether an interval is narrow enough to check something against, for a limit of that many points.
bool is_precise(const Estimate& percent, double limit);

// The same for the probe's cost.
bool is_overhead_precise(const Estimate& percent);

// Tau-b. Absent if either list is all ties.
std::optional<double> kendall_tau(const std::vector<double>& first, const std::vector<double>& second);

// Each check that applies to the workload. With `quick`, the noise of a short profile also counts.
std::vector<Check> check_workload(const WorkloadFindings& workload, bool quick);

// Adds the workloads' checks to those that `validation` has, orders them, and sets its outcome.
void conclude_validation(Validation& validation);

}  // namespace assay
