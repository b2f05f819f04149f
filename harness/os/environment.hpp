#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "evidence/base/files.hpp"

namespace assay {

using Environment = std::map<std::string, std::string>;

Environment current_environment();

// Absent if unset or empty.
std::optional<std::string> environment_variable(const char* name);

// Each as NAME=VALUE.
std::vector<std::string> environment_entries(const Environment& environment);

// The absolute path that a shell in `directory` would run for `name`; absent if there is none.
std::optional<fs::path> find_program(const std::string& name, const fs::path& directory = fs::current_path(),
                                     const Environment& environment = current_environment());

}  // namespace assay
