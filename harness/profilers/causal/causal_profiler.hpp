#pragma once

#include "harness/runner/instruments.hpp"

namespace assay {

inline constexpr std::string_view kCausalProbeLibrary = "libassay_causal_probe.so";

std::unique_ptr<Profiler> make_causal_profiler(const ProfilerSetup& setup);

}  // namespace assay
