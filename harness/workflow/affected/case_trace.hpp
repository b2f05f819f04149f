#pragma once

#include "harness/os/tracing.hpp"
#include "harness/workflow/case.hpp"

namespace assay {

// Whether another case may be traced at the same time.
bool may_share_machine(const CaseRequest& request);

struct CaseTrace {
  TracedRun run;
  bool is_whole = false;  // if not, and `run` has no failure, the caller had seen enough
};

// Runs the candidate as written, untimed, with its set-up and clean-up: once, unless it leaves files behind.
// A benchmark takes more than one process; before each, `has_enough` is asked whether the rest can be left
// out. Throws Interrupted.
CaseTrace trace_case(Workspace& workspace, const CaseRequest& request, const TrapPlan& plan,
                     const std::function<bool(const TracedRun&)>& has_enough);

}  // namespace assay
