#include "harness/runner/adapters/gbench_results.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

// As in "iterations": 1,000 or "real_time": 1,5e+03. The library ends each field with a line break.
bool has_localised_number(std::string_view text) {
  return std::ranges::any_of(split_lines(text), [](const std::string& line) {
    const std::size_t colon = line.rfind("\": ");
    if (colon == std::string::npos || line.size() < colon + 4 ||
        std::isdigit(static_cast<unsigned char>(line[colon + 3])) == 0)
      return false;
    return line.find_first_not_of("0123456789.e+-", colon + 3) < line.size() - 1;
  });
}

std::string why_unreadable(std::string_view text, const Error& error) {
  if (!trim(text).starts_with('{'))
    return "The benchmark's results are not JSON: its main() passes a file reporter of its own to "
           "RunSpecifiedBenchmarks, or sets --benchmark_out_format.";
  if (has_localised_number(text))
    return "The benchmark's results hold numbers in a local format, which is not JSON: the program sets a "
           "global C++ locale. Leave its numbers to std::locale::classic().";
  return fmt::format("The benchmark's results are unreadable: {}.", error.what());
}

// The loops, one for each run and in their order, whose CPU times are nearest to the runs'.
std::vector<Turn> nearest_in_order(const std::vector<Turn>& loops, const std::vector<GbenchRun>& runs) {
  // misfit[r][spare]: the least misfit of the runs from r on, once so many loops have been passed over.
  const std::size_t spares = loops.size() - runs.size();
  std::vector misfit(runs.size() + 1, std::vector<double>(spares + 2));
  const auto if_taken = [&](std::size_t run, std::size_t spare) {
    const double reported_ns = runs[run].cpu_ns * runs[run].iterations;
    return std::abs(loops[run + spare].cpu_ns - reported_ns) + misfit[run + 1][spare];
  };
  for (std::size_t run = runs.size(); run-- > 0;) {
    misfit[run][spares + 1] = HUGE_VAL;
    for (std::size_t spare = spares + 1; spare-- > 0;)
      misfit[run][spare] = std::min(if_taken(run, spare), misfit[run][spare + 1]);
  }
  std::vector<Turn> chosen;
  for (std::size_t run = 0, spare = 0; run < runs.size(); ++run) {
    while (if_taken(run, spare) > misfit[run][spare]) ++spare;
    chosen.push_back(loops[run + spare]);
  }
  return chosen;
}

}  // namespace

GbenchReport take_gbench_report(ArmRunner& runner, const GbenchName& wanted, const Process& process) {
  const fs::path file = runner.results() / kGbenchResultsFile;
  const auto text = try_read_file(file);
  fs::remove(file);
  if (!text) {
    runner.fail(FailureKind::nothing_measured,
                "The program wrote no results where Assay asked for them: its main() sets --benchmark_out "
                "itself, or does not pass its arguments to benchmark::Initialize.",
                process);
  }
  GbenchResults results;
  try {
    if (!trim(*text).empty()) results = read_gbench_results(*text);
  } catch (const Error& error) {
    runner.fail(FailureKind::nothing_measured, why_unreadable(*text, error), process);
  }

  // A name that JSON could not hold comes back altered, and is then the only one.
  if (results.cases.size() > 1)
    std::erase_if(results.cases, [&](const GbenchCase& each) { return each.name != wanted.name; });
  if (wanted.occurrence >= results.cases.size()) return {results.context};
  const GbenchCase& result = results.cases[wanted.occurrence];
  if (result.error)
    runner.fail(FailureKind::benchmark_error,
                fmt::format("The benchmark reported an error: {}.", *result.error), process);
  if (!result.skipped && runs_of(result).empty()) return {results.context};
  return {results.context, result};
}

std::vector<GbenchRun> runs_of(const GbenchCase& result) {
  if (!result.runs.empty() || !result.mean) return result.runs;
  GbenchRun mean = *result.mean;
  mean.iterations = 1;
  return {mean};
}

std::vector<Turn> reported_loops(const std::vector<Turn>& loops, const GbenchCase& result) {
  constexpr std::size_t kMostToMatch = 2000;  // matching takes their square
  if (loops.empty()) return {};
  std::vector<GbenchRun> runs = result.runs;
  if (runs.empty()) {
    // A mean does not say how long its repetitions were. No other loop is longer.
    GbenchRun each = *result.mean;
    each.iterations = std::ranges::max(loops, {}, &Turn::calls).calls;
    runs.assign(std::min<std::size_t>(result.mean->iterations, loops.size() + 1), each);
  }
  std::vector<Turn> candidates = loops;
  std::erase_if(candidates, [&](const Turn& loop) {
    return std::ranges::find(runs, loop.calls, &GbenchRun::iterations) == runs.end();
  });
  if (candidates.size() == runs.size()) return candidates;
  return candidates.size() < runs.size() || candidates.size() > kMostToMatch
             ? std::vector<Turn>()
             : nearest_in_order(candidates, runs);
}

}  // namespace assay
