#pragma once

#include "harness/project/changes/project_images.hpp"

namespace assay {

// The functions of edited sources whose code differs, and which the linker left out of every image, as it
// does an archive's member that nothing needs. `changed` is what differs in the images, and must be complete.
std::vector<EditedFunction> find_unlinked_edits(const Baseline& baseline, const ArmFolders& folders,
                                                const std::vector<ChangedFunction>& changed);

}  // namespace assay
