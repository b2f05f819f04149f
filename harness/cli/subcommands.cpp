#include "harness/cli/subcommands.hpp"

namespace assay {

// Each is defined in <name>_command.cpp.

std::vector<Subcommand> subcommands() { return {}; }

}  // namespace assay
