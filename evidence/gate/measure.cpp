#include "evidence/gate/measure.hpp"

#include <algorithm>
#include <cmath>

namespace assay {
namespace {

// Observations may come from a stranger, so sums wrap instead of overflowing.
void add_wrapping(std::int64_t& sum, std::int64_t term) { __builtin_add_overflow(sum, term, &sum); }

double per_call(double total, std::int64_t calls) { return total / std::max<std::int64_t>(calls, 1); }

// The share of a relay's turns that other programs left to the process.
double undisturbed_share(const Process& process) {
  if (!process.relay || process.relay->turns_ns <= 0) return 1;
  return 1 - std::clamp(static_cast<double>(process.relay->displaced_ns) / process.relay->turns_ns, 0.0, 1.0);
}

}  // namespace

bool is_usable(const std::optional<Process>& process) {
  return process && (process->exit_code.value_or(0) == 0 || process->exit_accepted == true) &&
         !process->signal && !process->cut_short;
}

std::int64_t running_wall_ns(const Process& process) {
  if (!process.relay || process.wall_ns <= 0) return process.wall_ns;
  return process.wall_ns - std::clamp<std::int64_t>(process.relay->stopped_ns, 0, process.wall_ns);
}

double cores_used_with_children(const Process& process) {
  const std::int64_t wall_ns = running_wall_ns(process);
  return wall_ns > 0 ? static_cast<double>(process.tree_cpu_ns.value_or(0)) / wall_ns : 0;
}

Turn timed_part(const Process& process) {
  Turn total{.waits = 0};
  if (process.turns.empty()) {
    total = {1, running_wall_ns(process), process.user_ns.value_or(0), process.waits.value_or(0)};
    add_wrapping(total.cpu_ns, process.system_ns.value_or(0));
  }
  for (const Turn& turn : process.turns) {
    add_wrapping(total.calls, turn.calls);
    add_wrapping(total.wall_ns, turn.wall_ns);
    add_wrapping(total.cpu_ns, turn.cpu_ns);
    add_wrapping(*total.waits, turn.waits.value_or(0));
  }
  return total;
}

double own_time_ns(const Turn& turn) {
  return turn.waits == 0 ? std::min(turn.wall_ns, turn.cpu_ns) : turn.wall_ns;
}

double turn_value(const Turn& turn, const Metric& metric) {
  return per_call(metric.kind == MetricKind::cpu_time ? turn.cpu_ns : own_time_ns(turn), turn.calls);
}

std::optional<double> metric_value(const Process& process, const Metric& metric, Pairing pairing) {
  if (metric.kind == MetricKind::peak_rss) return process.peak_rss_bytes;
  if (!metric.is_time()) {
    const auto found = process.values.find(metric.name);
    return found == process.values.end() ? std::nullopt : std::optional(found->second);
  }
  const Turn total = timed_part(process);
  if (metric.kind == MetricKind::cpu_time || traits_of(pairing).time_basis == TimeBasis::cpu) {
    if (process.turns.empty() && !process.user_ns) return std::nullopt;
    return per_call(total.cpu_ns, total.calls);
  }
  if (process.turns.empty()) return total.wall_ns * undisturbed_share(process);
  double own_ns = 0;
  // What pushed it aside may then have been its own children.
  const bool is_all_its_own = cores_used_with_children(process) > 1;
  for (const Turn& turn : process.turns) own_ns += is_all_its_own ? turn.wall_ns : own_time_ns(turn);
  return per_call(own_ns, total.calls) * undisturbed_share(process);
}

stats::Values call_times_ns(const Process& process) {
  stats::Values times;
  times.reserve(process.batches_ns.size());
  for (const std::int64_t batch : process.batches_ns)
    times.push_back(per_call(batch, process.batch_size.value_or(1)));
  if (!times.empty()) return times;
  for (const Turn& turn : process.turns) times.push_back(per_call(turn.wall_ns, turn.calls));
  if (times.empty()) times.push_back(process.wall_ns);
  return times;
}

stats::Values round_logs(const Pair& pair, Arm arm, const Metric& metric) {
  constexpr double kLeastNs = 1e-6;
  stats::Values logs(std::min(pair.reference->turns.size(), pair.subject->turns.size()));
  for (std::size_t round = 0; round < logs.size(); ++round)
    logs[round] = std::log(std::max(turn_value(pair[arm]->turns[round], metric), kLeastNs));
  return logs;
}

stats::Values round_log_ratios(const Pair& pair, const Metric& metric) {
  const stats::Values reference = round_logs(pair, Arm::reference, metric);
  stats::Values ratios = round_logs(pair, Arm::subject, metric);
  for (std::size_t round = 0; round < ratios.size(); ++round) ratios[round] -= reference[round];
  return ratios;
}

bool outputs_differ(const Pair& pair) {
  if (!is_usable(pair.reference) || !is_usable(pair.subject)) return false;
  if (!pair.reference->turns.empty()) return false;  // a benchmark prints its timings
  if (pair.reference->exit_code.value_or(0) != pair.subject->exit_code.value_or(0)) return true;
  return std::ranges::any_of(std::array{&Process::standard_output, &Process::output_files}, [&](auto output) {
    const auto& reference = *pair.reference.*output;
    const auto& subject = *pair.subject.*output;
    return reference && subject && reference->sha256 != subject->sha256;
  });
}

std::vector<const Process*> solo_processes(std::span<const Pair> pairs, Arm arm) {
  std::vector<const Process*> processes;
  for (const Pair& pair : pairs) {
    if (is_solo(pair.pairing) && is_usable(pair[arm])) processes.push_back(&*pair[arm]);
  }
  return processes;
}

}  // namespace assay
