#include <algorithm>
#include <cmath>

#include "evidence/base/error.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/import/hyperfine_json.hpp"
#include "evidence/import/results_file.hpp"
#include "evidence/stats/descriptive.hpp"

namespace assay {
namespace {

// In one file. A run takes some 3 KB of memory as an entry of its own, and 8 bytes in a pool.
constexpr std::size_t kMostSeparateRuns = 10'000;

// With --ignore-failure hyperfine times failures like anything else.
std::optional<Failure> first_failure(const HyperfineCommand& command) {
  for (std::size_t run = 0; run < command.exit_codes.size(); ++run) {
    const std::optional<int> code = command.exit_codes[run];
    if (!code) return Failure{FailureKind::signal, fmt::format("A signal ended run {}.", run + 1)};
    if (code != 0)
      return Failure{FailureKind::exit_code, fmt::format("Run {} exited with code {}.", run + 1, *code)};
  }
  return std::nullopt;
}

std::optional<int> exit_code_of_run(const HyperfineCommand& command, std::size_t run) {
  return run < command.exit_codes.size() ? command.exit_codes[run] : std::nullopt;
}

void add_usage(const HyperfineUsage& usage, Process& process) {
  process.user_ns = usage.user_ns;
  process.system_ns = usage.system_ns;
  process.peak_rss_bytes = usage.peak_rss_bytes;
  for (const auto& [name, count] : usage.counters) {
    process.values[name == kInstructions ? name : std::string(kCounterPrefix) + name] = count;
  }
}

Process process_of(const HyperfineCommand& command, std::size_t run) {
  Process process{.wall_ns = command.times_ns[run], .exit_code = exit_code_of_run(command, run)};
  if (run < command.usage.size()) add_usage(command.usage[run], process);
  return process;
}

std::vector<Process> separate_samples(const HyperfineCommand& command) {
  std::vector<Process> samples(command.times_ns.size());
  for (std::size_t run = 0; run < samples.size(); ++run) samples[run] = process_of(command, run);
  return samples;
}

// What a record would make of the runs, were they separate. User and system time add up to the median of
// their sum.
HyperfineUsage median_usage(const std::vector<const HyperfineUsage*>& runs) {
  stats::Values user, cpu, peak;
  std::map<std::string, stats::Values> counters;
  for (const HyperfineUsage* run : runs) {
    if (run->user_ns) user.push_back(*run->user_ns);
    if (run->user_ns) cpu.push_back(*run->user_ns + run->system_ns.value_or(0));
    if (run->peak_rss_bytes) peak.push_back(*run->peak_rss_bytes);
    for (const auto& [name, count] : run->counters) counters[name].push_back(count);
  }
  HyperfineUsage usage;
  if (!user.empty()) {
    usage.user_ns = std::llround(stats::median(user));
    usage.system_ns = std::llround(stats::median(cpu)) - *usage.user_ns;
  }
  if (!peak.empty()) usage.peak_rss_bytes = std::llround(stats::median(peak));
  for (const auto& [name, counts] : counters) usage.counters[name] = stats::median(counts);
  return usage;
}

// The runs that succeeded, as the calls of one entry, which calls.bin stores. A failed run's time is never
// used, but a record gives the exit code of the last.
std::vector<Process> pooled_samples(const HyperfineCommand& command) {
  const auto has_failed = [&](std::size_t run) { return exit_code_of_run(command, run).value_or(0) != 0; };
  const std::size_t runs = command.times_ns.size();
  Process pool{.batch_size = 1};
  std::vector<const HyperfineUsage*> usage;
  for (std::size_t run = 0; run < runs; ++run) {
    if (has_failed(run)) continue;
    if (__builtin_add_overflow(pool.wall_ns, command.times_ns[run], &pool.wall_ns)) {
      throw Error("times: their sum is not a possible time");
    }
    pool.batches_ns.push_back(command.times_ns[run]);
    pool.exit_code = exit_code_of_run(command, run);
    if (run < command.usage.size()) usage.push_back(&command.usage[run]);
  }
  add_usage(median_usage(usage), pool);
  std::vector<Process> samples;
  if (!pool.batches_ns.empty()) samples.push_back(std::move(pool));
  if (runs > 0 && has_failed(runs - 1)) samples.push_back(process_of(command, runs - 1));
  return samples;
}

// A pool keeps only the wall time of each run.
bool should_pool(const HyperfineResults& results, const Metric& metric) {
  std::size_t runs = 0;
  for (const HyperfineCommand& command : results.commands) {
    if (!command.usage.empty() && metric.kind != MetricKind::wall_time) return false;
    runs += command.times_ns.size();
  }
  return runs > kMostSeparateRuns;
}

Command words_of(const std::string& line) {
  try {
    return split_shell_words(line);
  } catch (const Error&) {
    return {"sh", "-c", line};
  }
}

ImportedCase imported_command(const HyperfineCommand& command, const HyperfineResults& file, bool pooled) {
  ImportedCase imported{.name = command.name,
                        .command = words_of(command.line),
                        .results = {.date = file.date,
                                    .tool_version = file.version,
                                    .mean_ns = command.mean_ns,
                                    .mean_cpu_ns = command.mean_cpu_ns},
                        .samples = pooled ? pooled_samples(command) : separate_samples(command),
                        .failure = first_failure(command)};
  if (!command.parameters.empty()) imported.results.parameters = command.parameters;
  return imported;
}

}  // namespace

ResultsFile hyperfine_results_file(const json::Value& document, const Metric& metric) {
  const HyperfineResults results = hyperfine_results_of(document);
  const bool pooled = should_pool(results, metric);
  ResultsFile file{ImportedTool::hyperfine};
  for (const HyperfineCommand& command : results.commands) {
    try {
      file.cases.push_back(imported_command(command, results, pooled));
    } catch (const Error& error) {
      throw Error("results[{}]: {}", file.cases.size(), error.what());
    }
  }
  return file;
}

}  // namespace assay
