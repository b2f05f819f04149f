#pragma once

// Whether a project lets trailers count. It says so in a file at the top of its repository, in the format of
// git's own settings. Unlike a CMake option, a commit's copy of that is known without building it, and owes
// nothing to the candidate's cache.

#include "harness/project/model/git.hpp"

namespace assay {

inline constexpr std::string_view kProjectSettingsFile = ".assayconfig";

// Throws Error if the file is malformed, or has a setting that does not exist.
bool tree_allows_trailers(const fs::path& top);

// Absent if the commit's file is malformed, or this repository lacks the objects.
std::optional<bool> commit_allows_trailers(const Git& git, const std::string& commit);

}  // namespace assay
