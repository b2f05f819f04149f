#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/import/catch2_xml.hpp"
#include "evidence/import/results_file.hpp"

namespace assay {
namespace {

// None of the cases is a benchmark.
Error no_benchmark_error(const std::vector<Catch2Case>& cases) {
  if (cases.empty()) {
    return Error(
        "it holds no benchmark. Name hidden test cases, as in \"[!benchmark]\", and leave out "
        "--skip-benchmarks");
  }
  const auto failed = std::ranges::find(cases, false, &Catch2Case::skipped);
  const Catch2Case& cause = failed != cases.end() ? *failed : cases.front();
  return Error("it holds no benchmark, and \"{}\" {}", abbreviate(printable(cause.name), 100),
               cause.failure ? "failed. " + printable(cause.failure->message) : "was skipped");
}

}  // namespace

ResultsFile catch2_results_file(std::string_view text) {
  const Catch2Results results = read_catch2_xml(text);
  if (std::ranges::none_of(results.cases, &Catch2Case::is_benchmark)) throw no_benchmark_error(results.cases);
  ResultsFile file{ImportedTool::catch2};
  for (const Catch2Case& each : results.cases) {
    file.cases.push_back(
        {.name = each.name,
         .command = results.program ? Command{*results.program} : Command{},
         .results = {.tool_version = results.version, .mean_ns = each.mean_ns, .spread = each.spread},
         .failure = each.failure,
         .skipped = each.skipped});
  }
  return file;
}

}  // namespace assay
