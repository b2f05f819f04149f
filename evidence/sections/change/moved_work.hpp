#pragma once

// Follows work that moved between a function and its caller: by inlining that no debug information shows, or
// by hand, as when a helper is split off.

#include "evidence/sections/change/moves.hpp"

namespace assay {

// By the caller: for each arm, the functions that count as part of it there.
using MovedWork = std::map<std::string, PerArm<std::vector<std::string>>>;

// Looks for calls that only one arm makes, from a caller whose own time stands out as less in that arm.
// Charges their samples to that caller. A new call that takes nothing off its caller keeps its own row.
MovedWork follow_moved_work(OwnCalls& calls, const PerArm<ArmCharges>& charges, const FunctionMoves& moves);

}  // namespace assay
