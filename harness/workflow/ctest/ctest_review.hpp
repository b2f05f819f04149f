#pragma once

#include "evidence/base/paths.hpp"
#include "harness/workflow/ctest/ctest_run.hpp"

namespace assay {

// What the change accepts, and how it weakens the baseline's registrations; absent if there is nothing to
// say. The registrations must already be comparisons. Throws as `review_change` does.
std::optional<Review> review_registrations(const Registrations& registrations, const Baseline& baseline);

// What turns the paths in the baseline's manifests into those of the user's own build.
std::vector<FolderRename> renames_to_own_build(const Baseline& baseline);

}  // namespace assay
