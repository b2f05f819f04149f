#pragma once

#include "evidence/observation/limitation.hpp"
#include "evidence/sections/causal/causal_summary.hpp"

namespace assay {

// "parse", "line json.cpp:40 in parse", "the sleep at net.cpp:12 in fetch".
std::string target_label(const CausalTarget& target);

// What the conclusion says about the experiments.
std::vector<std::string> causal_sentences(const CausalSummary& summary);

// `summary` must be that of `profile`.
Limitations causal_limitations(const CausalProfile& profile, const CausalSummary& summary, bool has_delays);

}  // namespace assay
