#pragma once

#include "harness/cli/subcommand.hpp"

namespace assay {

// In the order that the help lists them.
std::vector<Subcommand> subcommands();

}  // namespace assay
