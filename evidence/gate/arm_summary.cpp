#include "evidence/gate/arm_summary.hpp"

#include <algorithm>

#include "evidence/gate/budget.hpp"
#include "evidence/gate/measure.hpp"

namespace assay {
namespace {

using Processes = std::vector<const Process*>;

// Over the processes for which `measure` gives a value.
std::optional<double> median_of(const Processes& processes, auto measure, double scale = 1) {
  stats::Values values;
  for (const Process* process : processes) {
    if (const std::optional<double> value = measure(*process)) values.push_back(*value * scale);
  }
  return values.empty() ? std::nullopt : std::optional(stats::median(values));
}

PerCall summarise_calls(const Processes& processes) {
  std::size_t batches = 0;
  for (const Process* process : processes) batches += process->batches_ns.size();
  stats::Values times;
  times.reserve(batches);
  double calls = 0;
  double total_ns = 0;
  for (const Process* process : processes) {
    const stats::Values own = call_times_ns(*process);
    times.insert(times.end(), own.begin(), own.end());
    const Turn timed = timed_part(*process);
    calls += std::max<std::int64_t>(timed.calls, 1);
    total_ns += timed.wall_ns;
  }
  PerCall summary;
  summary.n = static_cast<std::int64_t>(std::min(calls, 0x1p53));
  summary.batch_size = calls / times.size();
  summary.mean_ns = total_ns / calls;
  summary.min_ns = *std::min_element(times.begin(), times.end());
  summary.max_ns = *std::max_element(times.begin(), times.end());
  summary.range_width_ns = summary.max_ns - summary.min_ns;
  summary.median_ns = stats::quantile_in_place(times, 0.5);
  summary.p90_ns = stats::quantile_in_place(times, 0.9);
  summary.p95_ns = stats::quantile_in_place(times, 0.95);
  summary.p99_ns = stats::quantile_in_place(times, 0.99);
  return summary;
}

std::optional<double> process_cpu_ns(const Process& process) {
  if (!process.user_ns) return std::nullopt;
  return static_cast<double>(*process.user_ns) + process.system_ns.value_or(0);
}

void add_timings(const Processes& solo, ArmSummary& summary) {
  constexpr double kMsPerNs = 1e-6;
  summary.wall_ms = median_of(
      solo, [](const Process& process) { return process.wall_ns; }, kMsPerNs);
  summary.cpu_ms = median_of(solo, process_cpu_ns, kMsPerNs);
  summary.setup_ms = median_of(
      solo, [](const Process& process) { return process.setup_ns; }, kMsPerNs);
  summary.peak_rss_bytes = median_of(solo, [](const Process& process) { return process.peak_rss_bytes; });
  summary.per_call = summarise_calls(solo);
}

void add_values(const Processes& solo, ArmSummary& summary) {
  std::map<std::string, stats::Values> values;
  for (const Process* process : solo) {
    for (const auto& [name, value] : process->values) values[name].push_back(value);
    if (process->label) summary.label = process->label;
  }
  for (const auto& [name, list] : values) summary.values[name] = stats::median(list);
}

void add_outputs(const Process& last, const Processes& solo, ArmSummary& summary) {
  if (last.standard_error) summary.stderr_bytes = last.standard_error->bytes;
  if (!last.standard_output) return;
  summary.stdout_bytes = last.standard_output->bytes;
  summary.stdout_sha256 = last.standard_output->sha256;
  summary.stdout_varies = std::any_of(solo.begin(), solo.end(), [&](const Process* process) {
    return process->standard_output && process->standard_output->sha256 != summary.stdout_sha256;
  });
}

const Process* last_process(const ExperimentLog& log, Arm arm) {
  const Process* last = nullptr;
  for (const auto* pairs : {&log.warmups, &log.pairs}) {
    for (const Pair& pair : *pairs) {
      if (pair[arm]) last = &*pair[arm];
    }
  }
  return last;
}

}  // namespace

bool ran_under_valgrind(const ExperimentLog& log) { return log.instruction_counter == "valgrind"; }

std::optional<ArmSummary> summarise_arm(const Observations& observations, Arm arm) {
  const ExperimentLog& log = *observations.experiment();
  const Process* last = last_process(log, arm);
  if (last == nullptr) return std::nullopt;
  const Processes solo = solo_processes(log.pairs, arm);

  ArmSummary summary;
  summary.command = observations.workload.invocation(arm).command;
  summary.processes = std::ssize(solo);
  summary.exit_code = last->exit_code;
  summary.signal = last->signal;
  add_outputs(*last, solo, summary);
  add_values(solo, summary);
  if (!solo.empty() && !ran_under_valgrind(log) && !compares_heap(observations)) add_timings(solo, summary);
  const Metric& metric = observations.plan.metric;
  summary.metric_median = median_of(
      solo, [&](const Process& process) { return metric_value(process, metric, Pairing::alternate); });
  return summary;
}

}  // namespace assay
