#include "harness/workflow/affected/find_reach.hpp"

#include "harness/workflow/program_cases.hpp"

namespace assay {

ReachFacts find_reach(Workspace& /*workspace*/, const Baseline& /*baseline*/,
                      const std::vector<CaseRequest>& requests) {
  ReachFacts facts;
  for (const CaseRequest& request : requests) facts.cases.push_back({.name = record_name(request)});
  return facts;
}

}  // namespace assay
