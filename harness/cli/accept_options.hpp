#pragma once

#include "harness/cli/subcommand.hpp"
#include "harness/workflow/accept/review_change.hpp"

namespace assay {

// `own`, and then --accept and --no-trailers.
std::vector<Option> with_accept_options(std::vector<Option> own);

// From those, ASSAY_ACCEPT and ASSAY_TRAILERS. Throws Error if that is neither 0 nor 1.
AcceptRequest accept_request_of(const Arguments& arguments);

}  // namespace assay
