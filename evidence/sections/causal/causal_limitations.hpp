#pragma once

#include "evidence/gate/edition.hpp"
#include "evidence/gate/limitation.hpp"
#include "evidence/sections/causal/causal_summary.hpp"

namespace assay {

// `summary` must be that of `profile`.
Limitations causal_limitations(const CausalProfile& profile, const CausalSummary& summary, bool has_delays,
                               const Edition& edition);

}  // namespace assay
