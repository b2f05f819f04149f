#pragma once

#include "harness/runner/adapters/libraries/library_case.hpp"

namespace assay {

// What a call costs in one arm, and the short cuts that seem to leave it unchanged.
struct CasePace {
  Pace pace;
  Siblings siblings = Siblings::one_call;
  bool exits_early = false;
};

// Runs a few trial processes. Throws WorkloadFailure.
CasePace find_case_pace(ArmRunner& runner, const LibraryCase& benchmark);

std::int64_t calls_in_own_loop(const library::OwnRun& own, double call_ns);

// With a set-up before each loop, a call's time may depend on the loop's length. So a restarted loop is as
// long as the library's own, unless that is too long for a turn.
std::int64_t calls_in_brief_loop(const library::OwnRun& own, double call_ns);

// Whether its source may have input for only so many calls.
bool limits_calls(const library::OwnRun& own);

}  // namespace assay
