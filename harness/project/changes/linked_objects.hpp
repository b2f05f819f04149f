#pragma once

#include "harness/project/changes/input_object.hpp"
#include "harness/project/layouts/link_map.hpp"

namespace assay {

// What a link did with a section. The map shows none that it dropped or folded into another, and none whose
// name starts with a letter.
struct SectionPlace {
  bool is_kept = false;
  std::optional<std::uint64_t> address;  // absent also if the map does not tell it from another section
  bool is_spare_copy = false;            // another object has supplied its group
};

struct LinkedObject : InputObject {
  std::string name;                  // its absolute path, and its member
  std::vector<SectionPlace> places;  // by section
};

// Each object that the map names, with its namesakes in the same archive. Throws Error.
std::vector<LinkedObject> read_linked_objects(const fs::path& directory, const LinkMap& map);

}  // namespace assay
