#pragma once

#include "harness/os/environment.hpp"

namespace assay {

// $XDG_CACHE_HOME/assay or ~/.cache/assay; absent for a user without a home. It may not exist yet.
inline std::optional<fs::path> user_cache_folder() {
  if (const auto cache = environment_variable("XDG_CACHE_HOME")) return fs::absolute(*cache) / "assay";
  if (const auto home = environment_variable("HOME")) return fs::absolute(*home) / ".cache" / "assay";
  return std::nullopt;
}

// Debug files that Assay has built, laid out as in /usr/lib/debug.
inline std::optional<fs::path> user_debug_folder() {
  const auto cache = user_cache_folder();
  return cache ? std::optional(*cache / "debug") : std::nullopt;
}

}  // namespace assay
