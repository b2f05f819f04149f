#pragma once

#include <vector>

#include "harness/project/model/cmake_cache.hpp"

namespace assay {

// Where a copy of the candidate's build goes.
struct MirrorFolders {
  fs::path candidate_top;  // the top of the user's repository
  fs::path top;            // what takes its place
  fs::path build;
  // Without this, every package is sought in the mirror's own folders, where configuring may yet install it.
  // With the cache that such an attempt left, those that are not there are the candidate's.
  std::optional<CMakeCache> first_attempt;
  fs::path objects;  // that a relinkable build shares
};

struct MirrorKind {
  bool stable_layout = false;
  bool is_relinkable = false;
};

// What a build with a stable layout includes in each source. It must be there before the folder is
// configured.
void provide_stable_layout_header(const fs::path& build_folder);

// CMake's arguments that have a build keep a section for each function, and its link lines.
std::vector<std::string> relinkable_options();

// CMake's arguments, after -S and -B, that configure another folder like the candidate: its generator,
// toolchain and options, with paths moved so that nothing is written to the candidate's folders. They add -g,
// give __FILE__ the candidate's paths, so that equal source gives equal code, and align code on request.
std::vector<std::string> mirrored_options(const CMakeCache& candidate, const MirrorFolders& folders,
                                          const MirrorKind& kind);

}  // namespace assay
