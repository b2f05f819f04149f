#pragma once

#include "harness/os/environment.hpp"

namespace assay {

// A configure preset, as CMake resolves it: with its inheritance, macros, includes and the user's presets.
struct ConfigurePreset {
  fs::path source_folder;
  std::optional<fs::path> build_folder;  // absent if it names none
  Environment environment;               // ours, with its variables
};

// Takes the presets of the nearest folder at or above `start` that has some. It configures nothing and writes
// nothing there. Throws Error with CMake's message, which lists the presets, if there is none of that name.
ConfigurePreset resolve_preset(const fs::path& start, const std::string& name);

}  // namespace assay
