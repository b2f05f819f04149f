#include "evidence/gate/overhead.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/gate/measure.hpp"
#include "evidence/stats/betting.hpp"

namespace assay {

bool pairs_overhead_apart(const Observations& observations) {
  return observations.paired_execution && observations.paired_execution->overhead &&
         !observations.plan.pairing;
}

std::optional<Obstacle> obstacle_to_overhead_pairs(const Observations& observations) {
  if (!pairs_overhead_apart(observations)) return Obstacle::absolute_times;
  const ExperimentLog& log = *observations.paired_execution;
  const Plan& plan = observations.plan;
  if (!log.warmups.empty() && !is_usable(log.warmups.back().subject)) return Obstacle::absolute_times;
  if (log.overhead->paired_failure) return Obstacle::failed_in_pair;
  // Each change of turns would be a sample, or would cost a switch of the hardware counters.
  const bool samples_cpu_time = plan.sampler.event.value_or("cpu-time") == "cpu-time";
  if (plan.profile == ProfileKind::causal || !samples_cpu_time) return Obstacle::kind_of_profile;
  return plan.metric.is_time() ? std::nullopt : std::optional(Obstacle::not_a_time);
}

std::optional<Obstacle> lack_of_room_for_overhead_pairs(const Observations& observations,
                                                        const Edition& edition) {
  const Plan& plan = observations.plan;
  if (plan.pairs) return Obstacle::fixed_pairs;
  const auto needed_s = time_with_overhead_pairs(observations, edition);
  const bool fits = needed_s && *needed_s <= plan.time_s.value_or(edition.gate.longest_run_with_fine_pairs_s);
  return fits ? std::nullopt : std::optional(Obstacle::no_time);
}

std::optional<double> time_with_overhead_pairs(const Observations& observations, const Edition& edition) {
  constexpr double kPairOfRestartedLoopsS = 0.1;  // their warm-ups are briefer
  constexpr double kCheckOfRestartedLoopsS = 1.5;
  const ExperimentLog& log = *observations.experiment();
  if (log.warmups.empty() || !log.warmups.back().complete()) return std::nullopt;
  double pair_s = 0;
  for (const Arm arm : kArms) pair_s += log.warmups.back()[arm]->wall_ns / 1e9;
  const bool restarts = log.loops == Loops::restarted;
  if (restarts) pair_s = std::max(pair_s, kPairOfRestartedLoopsS);
  // A budget's verdict rests on the solo pairs, so they keep most of the time.
  const int parts = observations.plan.budgets.empty() ? 2 : 4;
  return parts * stats::fewest_values_for_bound(edition.gate.error_rate / 2) * pair_s +
         (restarts ? kCheckOfRestartedLoopsS : 0);
}

std::optional<double> relative_margin(const std::optional<Ratio>& overhead, const Edition& edition) {
  if (!overhead || !overhead->is_bounded() || overhead->scale != Scale::ratio) return std::nullopt;
  const double margin = std::max(*overhead->high - overhead->estimate, overhead->estimate - *overhead->low);
  return margin / std::max(edition.gate.overhead_margin,
                           edition.gate.overhead_margin_as_part * (overhead->estimate - 1));
}

bool is_well_known(const std::optional<Ratio>& overhead, const Edition& edition) {
  const auto margin = relative_margin(overhead, edition);
  return margin && *margin <= 1;
}

}  // namespace assay
