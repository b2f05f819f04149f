#pragma once

#include "harness/profilers/causal/causal_names.hpp"

namespace assay {

// The waits of the processes without delays, by kind, place and the code that held them up.
std::vector<WaitFacts> name_waits(const CausalTraces& traces, const CausalNames& names);

}  // namespace assay
