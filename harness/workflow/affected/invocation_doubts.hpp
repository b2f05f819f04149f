#pragma once

#include "evidence/observation/reach.hpp"
#include "harness/project/changes/arm_folders.hpp"
#include "harness/workflow/case.hpp"

namespace assay {

// Why the request itself calls for a measurement: it has no baseline or has a budget, or the arms are given
// different words or inputs. Throws Error if an input is unreadable.
std::optional<Doubt> doubt_of_request(const CaseRequest& request, const ArmFolders& folders);

}  // namespace assay
