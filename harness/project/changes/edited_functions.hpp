#pragma once

#include "harness/project/changes/project_images.hpp"

namespace assay {

// The functions of the source whose edits are behind the changes, by the candidate's debug information.
std::vector<EditedFunction> find_edited_functions(const Baseline& baseline, const ArmFolders& folders,
                                                  const std::deque<ProjectImage>& images,
                                                  const CodeChanges& changes);

}  // namespace assay
