#include "harness/runner/pairings/pair_need.hpp"

#include <algorithm>

#include "evidence/gate/pairing.hpp"
#include "evidence/gate/validity.hpp"

namespace assay {
namespace {

// What lies outside an arm's scratch folder may be another case's too.
bool touches_shared_state(const WorkloadFacts& workload) {
  const auto has_helpers = [&](Arm arm) {
    const auto& test = workload.test_of(arm);
    return workload.setup_of(arm) || workload.cleanup_of(arm) ||
           (test && (!test->setup.empty() || !test->cleanup.empty()));
  };
  const auto is_in_scratch = [](const std::string& output) { return output.starts_with(kScratchMark); };
  return std::ranges::any_of(kArms, has_helpers) ||
         (workload.outputs && !std::ranges::all_of(*workload.outputs, is_in_scratch));
}

// The peak memory up to which the two processes of every job fit into half of the last cache. Few programs
// can use all of it, least of all on a virtual machine.
std::int64_t most_bytes_beside_others(const HostFacts& host, int jobs) {
  constexpr std::int64_t kCodeAndLibraries = 5 << 20;  // shared between processes, and mostly cold
  constexpr std::int64_t kSmallCache = 1 << 20;        // for a kernel that gives no size
  std::int64_t last_cache = kSmallCache;
  for (const auto& [name, bytes] : host.cache_bytes) last_cache = std::max(last_cache, bytes);
  return kCodeAndLibraries + last_cache / (std::int64_t{4} * jobs);
}

// The opening pairs, the checks and the latest pairs.
std::vector<const Pair*> telling_pairs(const ExperimentLog& log) {
  constexpr std::size_t kLatest = 32;
  std::vector<const Pair*> pairs;
  const auto add = [&](std::span<const Pair> list) {
    for (const Pair& pair : list.last(std::min(list.size(), kLatest))) pairs.push_back(&pair);
  };
  add(log.warmups);
  if (log.unbroken_checks) add(*log.unbroken_checks);
  add(log.pairs);
  return pairs;
}

bool uses_one_core(const Observations& so_far, Pairing pairing) {
  if (pairing == Pairing::relay) return relays_on_one_core(so_far, kNewestEdition);
  if (!traits_of(pairing).shares_core) return false;
  if (!so_far.plan.pairing) return true;  // it was chosen because the workload has one thread
  const ExperimentLog& log = *so_far.experiment();
  return (!log.warmups.empty() || opening_count(log) > 0) &&
         !check_validity(so_far, kNewestEdition, pairing, opening_count(log));
}

}  // namespace

bool may_run_beside_others(const WorkloadFacts& workload, const Plan& plan) {
  const bool may_coexist = !plan.exclusive && (workload.kind != WorkloadKind::command || plan.concurrent);
  const bool is_always_solo =
      plan.pairing == Pairing::alternate || plan.metric.kind == MetricKind::peak_rss ||
      plan.metric.kind == MetricKind::instructions || plan.metric.kind == MetricKind::heap;
  return may_coexist && !is_always_solo && !touches_shared_state(workload);
}

Need need_of_pair(const Observations& so_far, Pairing pairing, Length length, int jobs) {
  constexpr std::int64_t kLongPairNs = 400'000'000;
  if (jobs <= 1 || !so_far.comparison || !so_far.host ||
      !may_run_beside_others(so_far.workload, so_far.plan) || !uses_one_core(so_far, pairing))
    return Need::machine;
  const ExperimentLog& log = *so_far.experiment();
  std::optional<std::int64_t> peak_bytes;
  std::int64_t last_pair_ns = 0;
  for (const Pair* pair : telling_pairs(log)) {
    for (const Arm arm : kArms) {
      if (const auto& process = (*pair)[arm]) peak_bytes = std::max(peak_bytes, process->peak_rss_bytes);
    }
  }
  if (!log.pairs.empty() && log.pairs.back().reference) last_pair_ns = log.pairs.back().reference->wall_ns;
  if (!peak_bytes || *peak_bytes > most_bytes_beside_others(*so_far.host, jobs)) return Need::machine;
  const bool is_long_loop = length == Length::unbroken && log.timing != Timing::process;
  return is_long_loop || last_pair_ns > kLongPairNs ? Need::core_for_long : Need::core;
}

}  // namespace assay
