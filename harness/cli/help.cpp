#include "harness/cli/help.hpp"

#include <fmt/format.h>

#include "harness/cli/subcommands.hpp"

namespace assay {

std::vector<Subcommand> listed_subcommands() {
  std::vector<Subcommand> listed = subcommands();
  std::erase_if(listed, [](const Subcommand& subcommand) { return subcommand.summary.empty(); });
  return listed;
}

std::string command_overview() {
  std::string text = fmt::format("{}\n\n", kTagline);
  for (const auto& subcommand : listed_subcommands()) {
    text += fmt::format("  assay {:<10} {}\n", subcommand.name, subcommand.summary);
  }
  return text +
         "\n`assay COMMAND --help` lists a command's options, and `assay --version` names this release.\n"
         "Exit codes: 0 pass or measured, 1 regression, 2 bad usage, 3 workload failed, 4 inconclusive.\n";
}

}  // namespace assay
