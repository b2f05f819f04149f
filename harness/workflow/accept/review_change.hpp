#pragma once

// Gathers what a change accepts, from its commits and from options, before its run opens.

#include "evidence/record/review.hpp"
#include "harness/project/arms/baseline.hpp"

namespace assay {

struct AcceptRequest {
  std::vector<std::string> options;  // each CASE LIMIT REASON
  bool reads_trailers = true;        // unless the project has turned them off
};

// Throws the Errors of `review_change` that can be found before the arms are built.
void check_acceptances(const AcceptRequest& request, const BaselineRequest& arms);

// The review as the run stores it, redacted; absent if there is nothing to say. There is no baseline between
// two finished programs. Throws Error for a malformed trailer, option or settings file.
std::optional<Review> review_change(const AcceptRequest& request, const std::optional<Baseline>& baseline,
                                    const Redaction& redaction, std::vector<WeakenedGate> weakened = {});

}  // namespace assay
