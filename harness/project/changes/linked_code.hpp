#pragma once

#include <set>

#include "harness/project/changes/arm_folders.hpp"
#include "harness/project/changes/code_graph.hpp"
#include "harness/project/layouts/link_map.hpp"

namespace assay {

// What went into one link.
struct LinkInputs {
  fs::path directory;  // from which the map names its files
  LinkMap map;
  std::set<std::string, std::less<>> wrapped;  // the symbols of --wrap
};

// Reads the objects that the map names. Throws Error if one cannot be understood.
CodeGraph read_linked_code(const LinkInputs& link, const ArmFolders& folders);

}  // namespace assay
