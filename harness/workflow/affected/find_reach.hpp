#pragma once

#include "evidence/observation/reach.hpp"
#include "harness/workflow/case.hpp"

namespace assay {

// Compares the arms' code and finds what each case reaches, by running it once or from the cache. The facts
// have one case for each request, in that order and under its record's name, and are redacted. A request that
// is no comparison of `baseline`'s arms, or has a budget, gets a doubt, as does whatever goes wrong here.
// The caller holds the machine, since this uses every core. After an interrupt, the rest are unknown.
ReachFacts find_reach(Workspace& workspace, const Baseline& baseline,
                      const std::vector<CaseRequest>& requests);

}  // namespace assay
