#pragma once

#include "harness/project/changes/project_images.hpp"

namespace assay {

// The names of the files that differ between the arms, if the project's programs can be trusted to read none
// of them unless a command names it. That takes:
//  - the same code in every image, none of which can list a folder, load a plug-in or start a program;
//  - the same data in both build folders;
//  - trees that differ only in compiled sources, CMake's scripts and prose, whose names are in no other file,
//    flag or constant.
std::optional<std::vector<std::string>> inert_change(const Baseline& baseline, const ArmFolders& folders,
                                                     const std::deque<ProjectImage>& images);

}  // namespace assay
