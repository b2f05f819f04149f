#pragma once

#include "harness/runner/instruments.hpp"

namespace assay {

inline constexpr std::string_view kProbeLibrary = "libassay_probe.so";

// The sampling profiler. Throws Error if this machine cannot do what is asked.
std::unique_ptr<Profiler> make_cpu_profiler(const ProfilerSetup& setup);

}  // namespace assay
