#pragma once

#include <map>

#include "evidence/base/files.hpp"

namespace assay {

struct CacheEntry {
  std::string type;  // BOOL, STRING, PATH, FILEPATH, UNINITIALIZED, INTERNAL or STATIC
  std::string value;
  bool advanced = false;

  // Whether a user may set it, as opposed to CMake's own bookkeeping.
  bool is_setting() const { return type != "INTERNAL" && type != "STATIC"; }
};

// A build folder's CMakeCache.txt.
struct CMakeCache {
  std::map<std::string, CacheEntry> entries;

  // Empty if there is no such entry.
  std::string value(const std::string& name) const;

  fs::path source_folder() const { return value("CMAKE_HOME_DIRECTORY"); }
  fs::path build_folder() const { return value("CMAKE_CACHEFILE_DIR"); }
  bool is_multi_config() const;
  bool is_on(const std::string& name) const;
  std::string cmake_version() const;

  // CMake's name for a language's compiler, and its version: "GNU 12.2.0".
  std::optional<std::string> compiler(const std::string& language) const;

  // The CMake that configured the folder, or the one on PATH if that is gone.
  std::string cmake_program() const;
};

// The word of CMake's command line that gives an entry exactly this value. `name` may end in `:TYPE`.
std::string define_option(std::string_view name, std::string_view value);

CMakeCache parse_cmake_cache(std::string_view text);

// Absent if the folder is no CMake build folder.
std::optional<CMakeCache> read_cmake_cache(const fs::path& build_folder);

}  // namespace assay
