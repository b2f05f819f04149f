#pragma once

// What the help, the man page and the completion scripts say about the `assay` command as a whole.

#include <string_view>

#include "harness/cli/subcommand.hpp"

namespace assay {

inline constexpr std::string_view kTagline =
    "Is it slower, where does the time go, and can someone else check that?";

// The subcommands that have a summary.
std::vector<Subcommand> listed_subcommands();

// The text of `assay --help`.
std::string command_overview();

}  // namespace assay
