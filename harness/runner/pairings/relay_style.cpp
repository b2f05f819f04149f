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
  return stats::median(relayed) > kMostCost * stats::median(solo);
}

}  // namespace

RelayStyle relay_style_for(const Observations& observations) {
  RelayStyle style{.on_one_core = relays_on_one_core(observations, kNewestEdition)};
  const auto is_cold = [&](Arm arm) {
    return short_turns_leave_caches_cold(*observations.experiment(), arm);
  };
  if (std::ranges::any_of(kArms, is_cold)) style.turn *= 4;
  return style;
}

}  // namespace assay
