#include <csignal>
#include <cstdio>

#include "evidence/record/verdict.hpp"
#include "evidence/support/error.hpp"
#include "evidence/support/suggestion.hpp"
#include "evidence/support/text.hpp"
#include "harness/cli/subcommands.hpp"
#include "harness/process/installation.hpp"
#include "harness/process/interrupt.hpp"

namespace assay {
namespace {

void print_overview(std::FILE* stream) {
  fmt::print(stream, "Is it slower, where does the time go, and can someone else check that?\n\n");
  for (const auto& subcommand : subcommands()) {
    if (!subcommand.summary.empty())
      fmt::print(stream, "  assay {:<9} {}\n", subcommand.name, subcommand.summary);
  }
  fmt::print(
      stream,
      "\n`assay COMMAND --help` lists a command's options.\n"
      "Exit codes: 0 pass or measured, 1 regression, 2 bad usage, 3 workload failed, 4 inconclusive.\n");
}

int dispatch(const std::vector<std::string>& words) {
  if (words.empty()) {
    print_overview(stderr);
    return kExitUsage;
  }
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    print_overview(stdout);
    return 0;
  }
  if (words[0] == "--version") {
    fmt::print("assay {}\n", assay_version());
    return 0;
  }
  std::vector<std::string> names;
  for (const auto& subcommand : subcommands()) {
    names.push_back(subcommand.name);
    if (subcommand.name != words[0]) continue;
    const auto arguments = parse_arguments(subcommand, {words.begin() + 1, words.end()});
    return arguments ? subcommand.run(*arguments) : 0;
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
