#pragma once

// The statistics check: causal profiles are made up from a known curve, with seeded noise, and summarised as
// real ones are.

#include <functional>

#include "evidence/sections/causal/causal_summary.hpp"
#include "evidence/studies/validation/validation.hpp"

namespace assay {

using CausalSummariser = std::function<CausalSummary(const CausalProfile&)>;

// A check of coverage for each kind of noise, and one of all the monotone fits.
std::vector<Check> check_statistics(const CausalSummariser& summarise, int trials);

}  // namespace assay
