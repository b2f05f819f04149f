#pragma once

#include "evidence/record/review.hpp"
#include "harness/project/model/git.hpp"

namespace assay {

// What the commits that HEAD has and `baseline` lacks accept, the oldest first, and not yet redacted. If
// trailers are `off`, they are all listed as ignored. It has no `trailers` if the two commits are unrelated.
// Throws Error for a malformed trailer that would count.
Review read_commit_trailers(const Git& git, const std::string& baseline, bool off);

}  // namespace assay
