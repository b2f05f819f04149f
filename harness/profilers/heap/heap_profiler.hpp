#pragma once

#include "harness/runner/instruments.hpp"

namespace assay {

inline constexpr std::string_view kHeapProbeLibrary = "libassay_heap_probe.so";

// Records allocations and frees, and gives each process the heap metrics. Throws Error if the sampling
// interval is out of range.
std::unique_ptr<Profiler> make_heap_profiler(const ProfilerSetup& setup);

}  // namespace assay
