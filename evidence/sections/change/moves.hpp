#pragma once

// How far each function's time moved, and how surely.

#include "evidence/sections/change/change_attribution.hpp"
#include "evidence/sections/change/charging.hpp"

namespace assay {

// Times are per call of the workload.
struct FunctionMove {
  PerArm<double> time_ns;
  Estimate change_ns;            // with a 95% interval
  double sampling_error_ns = 0;  // the half-width that the samples alone give it, which more of them shrink
  bool stands_out = false;       // even given how many functions could have moved by chance
};

using FunctionMoves = std::map<std::string, FunctionMove>;

// The arms' processes were sampled in pairs, so a spell in which the machine favours one kind of code moves
// both arms' shares alike. The error is therefore taken from how the pairs' differences scatter, and is never
// less than that of counting samples. It is combined with the ratio's in quadrature.
// Both arms must have samples and time.
FunctionMoves moves_between(const PerArm<ArmCharges>& charges, const CallTime& time);

// Whether those that stand out, in both directions, add up to the whole's change: at least to half of it, and
// to within a quarter of it beyond what the ratio's own interval leaves open.
bool account_for_change(const FunctionMoves& moves, const CallTime& time);

}  // namespace assay
