#pragma once

// How narrow an interval is, for those who asked for a precision. It changes no verdict.

#include "evidence/gate/experiment.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

// How far the further bound lies from the estimate, as a fraction of the estimate. Absent without both
// bounds, and for an inexact estimate of 0.
std::optional<double> precision_of(const Estimate& value);

// That of a comparison's ratio or, without a baseline, of the median of `metric` over the solo processes.
std::optional<double> precision_reached(const Observations& observations, const Experiment& experiment,
                                        const Metric& metric);

// Whether a precision was asked for and is not reached.
bool lacks_precision(const Experiment& experiment);

// About how many more seconds would reach it. Absent unless it is lacking and there is an interval to go by.
std::optional<double> more_time_for_precision(const Experiment& experiment);

}  // namespace assay
