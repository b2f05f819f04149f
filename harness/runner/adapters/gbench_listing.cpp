#include "harness/runner/adapters/gbench_listing.hpp"

#include <set>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "harness/runner/adapters/case_filter.hpp"

namespace assay {
namespace {

constexpr const char* kMatchesNothing = "--benchmark_filter=^assay matches nothing$";

std::vector<std::string> listing_lines(ArmRunner& runner, const Command& flags) {
  constexpr std::size_t kMostLines = 1'000'000;
  std::vector<std::string> lines;
  Launch launch = runner.launch();
  launch.arguments.emplace_back("--benchmark_list_tests=true");
  launch.arguments.insert(launch.arguments.end(), flags.begin(), flags.end());
  launch.stdout_reader = [&](std::string_view line) {
    if (!line.empty() && lines.size() < kMostLines) lines.emplace_back(line);
  };
  run_listing(runner, launch);
  return lines;
}

}  // namespace

std::vector<ListedCase> list_benchmarks(ArmRunner& runner, const std::optional<std::string>& filter) {
  // The library reports a bad regex and exits with 0, so the filter is applied here.
  const CaseFilter selection(filter.value_or(""));

  // Lines that are printed anyway are no names, and nor are those that change from run to run.
  std::vector<std::string> chatter;
  try {
    chatter = listing_lines(runner, {kMatchesNothing});
  } catch (const WorkloadFailure& failure) {
    // Some programs fail when nothing matches.
    if (failure.failure.kind != FailureKind::exit_code) throw;
  }
  // This comes last, so that a failure shows its standard error and not the complaint about our filter.
  const auto lines = listing_lines(runner, {});
  const auto again = chatter.empty() ? lines : listing_lines(runner, {});
  std::set<std::string> unseen(again.begin(), again.end());
  for (const auto& line : chatter) unseen.erase(line);

  std::vector<ListedCase> cases;
  for (const auto& line : lines) {
    if (unseen.erase(line) > 0 && selection.selects(line)) cases.push_back({line, ""});
  }
  return cases;
}

bool takes_iteration_flag(ArmRunner& runner) {
  try {
    listing_lines(runner, {"--benchmark_min_time=1x"});
  } catch (const WorkloadFailure&) {
    return false;
  }
  return !contains(runner.launcher().stderr_tail(), "\"1x\"");  // older versions complain of the value
}

}  // namespace assay
