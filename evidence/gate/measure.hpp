#pragma once

// What one process, or one pair, says about a metric.

#include <span>

#include "evidence/gate/pairing.hpp"
#include "evidence/observation/experiment.hpp"
#include "evidence/stats/descriptive.hpp"

namespace assay {

// Whether its figures can be used: it neither failed nor was cut short.
bool is_usable(const std::optional<Process>& process);

// From launch to exit, less the time for which a relay stopped it.
std::int64_t running_wall_ns(const Process& process);

// Over its whole life. 0 if it had no child that did any work.
double cores_used_with_children(const Process& process);

// The sum of its turns, or the whole process as one call.
Turn timed_part(const Process& process);

// A turn's wall time less what other programs took from it. A turn that never waited was either running or
// pushed aside, so its CPU time is its own; one that waited keeps its full wall time.
double own_time_ns(const Turn& turn);

// The time metric of a turn, per call.
double turn_value(const Turn& turn, const Metric& metric);

// Times are per call. Absent if the process does not have the metric.
std::optional<double> metric_value(const Process& process, const Metric& metric, Pairing pairing);

// The wall time per call of each batch or turn, or of the whole process.
stats::Values call_times_ns(const Process& process);

// For each round of a lockstep pair, the log of `arm`'s time per call.
stats::Values round_logs(const Pair& pair, Arm arm, const Metric& metric);

// For each round of a lockstep pair, the log of subject over reference.
stats::Values round_log_ratios(const Pair& pair, const Metric& metric);

// Whether the two arms of a command are shown to print, write or exit with different things.
bool outputs_differ(const Pair& pair);

// The usable processes of `arm` that ran alone.
std::vector<const Process*> solo_processes(std::span<const Pair> pairs, Arm arm);

}  // namespace assay
