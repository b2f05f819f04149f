#pragma once

#include "harness/runner/instruments.hpp"

namespace assay {

// Assay's CPU, heap and causal profilers, and its collector of timelines.
Instruments standard_instruments();

}  // namespace assay
