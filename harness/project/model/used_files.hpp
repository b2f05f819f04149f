#pragma once

#include <set>
#include <string>
#include <vector>

#include "harness/project/model/cmake_cache.hpp"

namespace assay {

// The files that went into built targets, by the build's own account: what CMake read to configure, the
// inputs of each build rule, what the compilers wrote into their dependency files, and the link lines. Paths
// are absolute, with their links as the build spells them. Throws Error if the build tool cannot tell.
std::set<fs::path> files_used_by(const CMakeCache& build, const std::string& configuration,
                                 const std::vector<std::string>& targets);

// The CMake scripts that configuring reads and git ignores, in folders that it does not ignore. Left out are
// those that a setting leads to, as it does to a package manager's.
std::vector<fs::path> ignored_scripts_read_by(const CMakeCache& build, const fs::path& top);

// The words of a makefile's rules, without its recipes and comments, and with their escapes undone.
std::vector<std::string> words_of_make_rules(std::string_view text);

}  // namespace assay
