#pragma once

#include "harness/runner/instruments.hpp"

namespace assay {

// A workload that does not link Assay::timeline costs one variable, and one failed opendir per process.
std::unique_ptr<TimelineCollector> make_timeline_collector(const Plan& plan, bool is_comparison);

}  // namespace assay
