#pragma once

#include "evidence/observation/cpu_profile.hpp"
#include "evidence/observation/plan.hpp"

namespace assay {

// Forces an engine where the user's request names none.
inline constexpr const char* kEngineOverrideVariable = "ASSAY_ENGINE";

// The engine, event and rate that answer `request` on this machine. Throws Error if it is malformed or cannot
// be met: an event is never replaced by another. Equal requests get equal answers within one process.
// For processes that are not timed, Assay chooses a far higher rate.
SamplerFacts choose_sampler(const SamplerRequest& request, bool is_untimed = false);

// The highest round rate, up to 4 kHz, at which samples of this cost take about 2% of a thread's time.
double affordable_rate_hz(double sample_cost_ns);

// The same where only shares count: from 2 to 5 kHz, at which they still leave the program most of its time.
double untimed_rate_hz(double sample_cost_ns);

}  // namespace assay
