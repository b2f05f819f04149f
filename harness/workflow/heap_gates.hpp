#pragma once

#include "harness/workflow/case.hpp"

namespace assay {

// The experiments for a case whose metric or budgets are read from a heap profile. Heap figures need the
// profiler and times must be taken without it, so a comparison that gates both gets a record for each.
// `profiles` are the kinds that the user asked for.
std::vector<CaseRequest> requests_with_heap_gates(const CaseRequest& request,
                                                  std::vector<ProfileKind> profiles);

}  // namespace assay
