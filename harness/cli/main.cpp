#include <csignal>
#include <cstdio>

#include "evidence/base/error.hpp"
#include "evidence/base/suggestion.hpp"
#include "evidence/base/text.hpp"
#include "evidence/gate/verdict.hpp"
#include "harness/cli/help.hpp"
#include "harness/cli/preset_option.hpp"
#include "harness/cli/subcommands.hpp"
#include "harness/os/installation.hpp"
#include "harness/os/interrupt.hpp"

namespace assay {
namespace {

int dispatch(std::vector<std::string> words) {
  if (words.empty()) {
    fmt::print(stderr, "{}", command_overview());
    return kExitUsage;
  }
  if (words[0] == "help" && words.size() == 2) words = {words[1], "--help"};
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    fmt::print("{}", command_overview());
    return 0;
  }
  if (words[0] == "--version") {
    fmt::print("assay {}\n", assay_version());
    return 0;
  }
  std::vector<std::string> names;
  for (const auto& subcommand : subcommands()) {
    if (!subcommand.summary.empty()) names.push_back(subcommand.name);
    if (subcommand.name != words[0]) continue;
    auto arguments = parse_arguments(subcommand, {words.begin() + 1, words.end()});
    if (!arguments) return 0;
    replace_presets(subcommand, *arguments);
    return subcommand.run(*arguments);
  }
  throw Error("'{}' is not a command.{} See `assay --help`.", printable(words[0]),
              did_you_mean(words[0], names));
}

}  // namespace
}  // namespace assay

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // a file-size limit is then an ordinary write error
  int exit_code = assay::kExitUsage;
  try {
    const int result = assay::dispatch({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0) throw assay::os_error("write to standard output");
    exit_code = result;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "assay: %s\n", error.what());
  }
  assay::reraise_interrupt();
  return exit_code;
}
