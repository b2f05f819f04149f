#pragma once

#include "evidence/observation/cpu_profile.hpp"
#include "evidence/observation/plan.hpp"

namespace assay {

// Forces an engine where the user's request names none.
inline constexpr const char* kEngineOverrideVariable = "ASSAY_ENGINE";

// The engine, event and rate that answer `request` on this machine. Throws Error if it is malformed or cannot
// be met: an event is never replaced by another. Equal requests get equal answers within one process.
SamplerFacts choose_sampler(const SamplerRequest& request);

// The highest round rate, up to 4 kHz, at which samples of this cost take about 2% of a thread's time.
double affordable_rate_hz(double sample_cost_ns);

}  // namespace assay
