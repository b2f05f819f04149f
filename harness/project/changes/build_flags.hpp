#pragma once

#include "harness/project/changes/arm_folders.hpp"
#include "harness/project/model/build_model.hpp"

namespace assay {

// An option that only one arm compiles or links the target with, or the static libraries in it. Left out are
// definitions, include folders and the project's own archives, whose whole effect is in the objects, and
// options that change no code.
std::optional<std::string> differing_flag(const PerArm<const BuildModel*>& models, const std::string& target,
                                          const ArmFolders& folders);

}  // namespace assay
