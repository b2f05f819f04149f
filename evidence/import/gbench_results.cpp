#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/import/foreign_text.hpp"
#include "evidence/import/gbench_json.hpp"
#include "evidence/import/results_file.hpp"
#include "evidence/observation/metric.hpp"

namespace assay {
namespace {

Process sample_of(const GbenchRun& run, const GbenchCase& benchmark) {
  Process process{.wall_ns = whole_nanoseconds(run.real_ns * run.iterations), .label = benchmark.label};
  process.turns.push_back({run.iterations, process.wall_ns, whole_nanoseconds(run.cpu_ns * run.iterations)});
  for (const auto& [name, value] : run.counters) process.values[std::string(kCounterPrefix) + name] = value;
  if (contains(benchmark.name, "/manual_time")) process.values[std::string(kManualTime)] = run.real_ns;
  return process;
}

Command program_of(const GbenchContext& context) {
  if (!context.executable) return {};
  return {std::string(without_folders(*context.executable))};
}

ImportedCase imported_benchmark(const GbenchCase& benchmark, const GbenchContext& context) {
  ImportedCase result{.name = benchmark.name,
                      .command = program_of(context),
                      .results = {.date = context.date,
                                  .tool_version = context.library_version,
                                  .cpus = context.cpus,
                                  .cpu_scaling = context.cpu_scaling_enabled,
                                  .load_average = context.load_average,
                                  .threads = benchmark.threads}};
  if (benchmark.mean) {
    result.results.mean_ns = benchmark.mean->real_ns;
    result.results.mean_cpu_ns = benchmark.mean->cpu_ns;
  }
  for (const auto& run : benchmark.runs) result.samples.push_back(sample_of(run, benchmark));
  const bool measured = !benchmark.runs.empty() || benchmark.mean;
  if (benchmark.error) {
    result.failure = {FailureKind::benchmark_error,
                      fmt::format("The benchmark reported an error: {}.", *benchmark.error)};
  } else if (!measured && !benchmark.skipped) {
    result.failure = {FailureKind::nothing_measured, "The file holds neither a repetition of it nor a mean."};
  }
  result.skipped = benchmark.skipped && !measured && !result.failure;
  return result;
}

}  // namespace

ResultsFile gbench_results_file(const json::Value& document) {
  const GbenchResults results = gbench_results_of(document);
  ResultsFile file{ImportedTool::gbench, results.context.host_name};
  for (const auto& benchmark : results.cases) {
    try {
      file.cases.push_back(imported_benchmark(benchmark, results.context));
    } catch (const Error& error) {
      throw Error("{}: {}", abbreviate(printable(benchmark.name), 100), error.what());
    }
  }
  return file;
}

}  // namespace assay
