#include "harness/runner/pairings/relay_style.hpp"

#include <algorithm>

#include "evidence/gate/measure.hpp"
#include "evidence/gate/validity.hpp"

namespace assay {
namespace {

// Whether the first relay pairs, which have short turns, took much more CPU time than solo ones do.
bool short_turns_leave_caches_cold(const ExperimentLog& log, Arm arm) {
  constexpr std::size_t kTrials = 3;
  constexpr double kMostCost = 1.10;  // below what condemns a pairing
  stats::Values relayed;
  stats::Values solo;
  for (const auto* pairs : {&log.warmups, &log.pairs}) {
    for (const Pair& pair : *pairs) {
      if (!is_usable(pair[arm])) continue;
      stats::Values& times = is_solo(pair.pairing) ? solo : relayed;
      times.push_back(metric_value(*pair[arm], cpu_time_metric(), pair.pairing).value_or(0));
    }
  }
  if (relayed.size() < kTrials || solo.empty()) return false;
  relayed.resize(kTrials);
  return std::ranges::min(relayed) > kMostCost * stats::median(solo);
}

Seconds longest_wait_in(const ExperimentLog& log) {
  constexpr Seconds kSlack{1};
  std::int64_t longest_ns = 0;
  for (const auto* pairs : {&log.warmups, &log.pairs}) {
    for (const Arm arm : kArms) {
      for (const Process* process : solo_processes(*pairs, arm))
        longest_ns = std::max(longest_ns, process->wall_ns);
    }
  }
  return longest_ns > 0 ? Seconds(2 * longest_ns / 1e9) + kSlack : Seconds::max();
}

}  // namespace

RelayStyle relay_style_for(const Observations& observations) {
  RelayStyle style{.on_one_core = relays_on_one_core(observations, kNewestEdition),
                   .longest_wait = longest_wait_in(*observations.experiment())};
  const auto is_cold = [&](Arm arm) {
    return short_turns_leave_caches_cold(*observations.experiment(), arm);
  };
  if (std::ranges::any_of(kArms, is_cold)) style.turn *= 4;
  return style;
}

}  // namespace assay
