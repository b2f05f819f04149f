#pragma once

// The times that turn a comparison's shares into nanoseconds. They come from its unprofiled pairs.

#include "evidence/gate/experiment.hpp"
#include "evidence/observation/observations.hpp"
#include "evidence/sections/change/change_attribution.hpp"

namespace assay {

// In the kind of time that `event` samples. A workload that neither waits nor runs in parallel has only one
// kind, and gets the very figures of `comparison`. So does one that only queued for a core, or whose pairing
// compares CPU time. Absent if the pairs give no such ratio.
std::optional<CallTime> call_time_of(const Observations& observations, const Experiment& comparison,
                                     SampledEvent event, const Edition& edition);

// Whether CPU time changed by at least half as many percent as wall time. On a busy machine, more work also
// means more waiting for a core, and the work is the cause.
bool keeps_pace(double cpu_ratio, double wall_ratio);

// Added sleep or lost parallelism changes wall time and leaves CPU time, and so a CPU profile, as it was.
// Returns the change in wall time, in nanoseconds a call, if `sampled` accounts for less than half of it
// and does not keep pace with it.
std::optional<double> change_off_cpu_ns(const Observations& observations, const Experiment& comparison,
                                        SampledEvent event, const CallTime& sampled, const Edition& edition);

}  // namespace assay
