#pragma once

// What the CMake functions write while configuring. A manifest is one registration: the words of an `assay
// ctest` command line, separated by the byte 0x1F. An index names every manifest of one configuration.
// The functions that read them throw Error if they cannot.

#include <map>
#include <string>
#include <vector>

#include "evidence/base/files.hpp"

namespace assay {

// Where a build folder keeps them, and the state of a run.
fs::path ctest_folder_of(const fs::path& build_folder);

std::vector<fs::path> manifests_in(const fs::path& index);

// Those of all configurations, by their registered names; none if the project registers nothing.
std::map<std::string, std::vector<fs::path>> manifests_by_name(const fs::path& build_folder);

std::vector<std::string> read_manifest(const fs::path& manifest);

// Known even if the manifest's other options are malformed.
std::string registered_name(const fs::path& manifest);

}  // namespace assay
