#pragma once

// `--preset NAME` stands for `--build FOLDER` in every command that takes that.

#include "harness/cli/subcommand.hpp"

namespace assay {

// Does nothing to a command that is hidden, takes no build folder, or reads presets itself.
void add_preset_option(Subcommand& subcommand);

// Puts each preset's folder in its place, and gives this process the preset's variables, as `cmake --build
// --preset` and `ctest --preset` do. Throws Error if it has not been configured.
void replace_presets(const Subcommand& subcommand, Arguments& arguments);

}  // namespace assay
