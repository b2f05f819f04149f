#pragma once

// What sets one build of a project apart from the user's, and how CMake is told.

#include <vector>

#include "harness/project/model/cmake_cache.hpp"

namespace assay {

// The option that holds the flags which assay_relinkable.cmake puts behind all of the project's own.
inline constexpr const char* kLastFlagsOption = "ASSAY_LAST_FLAGS";

struct VariantSettings {
  std::optional<std::string> compiler;  // for C or C++; the other language gets its sibling
  std::string flags;
  std::map<std::string, std::string> options;  // a name may end in :TYPE

  bool operator==(const VariantSettings&) const = default;
};

// The name that the compiler's package has for `language`, C or CXX: gcc-12 for g++-12. Absent if the name is
// of no known family.
std::optional<std::string> sibling_compiler(const std::string& compiler, std::string_view language);

// Those flags that a later one could undo, as a build type's -O3 undoes -O2, and that bear repeating.
std::vector<std::string> overridable_flags(const std::string& flags);

// The user's cache as if they had made these settings, less what CMake would find anew for another compiler.
// Throws Error if a compiler is not found, or a setting cannot take effect.
CMakeCache with_settings(CMakeCache cache, VariantSettings settings);

// What `with_settings` has set, as NAME=VALUE.
std::vector<std::string> varied_settings(const CMakeCache& varied);

// A sentence on the first of them that the project has replaced in `configured`; absent if all hold.
std::optional<std::string> overridden_setting(const CMakeCache& varied, const CMakeCache& configured);

}  // namespace assay
