#include "harness/runner/layout_rota.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/gate/ratio.hpp"

namespace assay {
namespace {

std::vector<int> pairs_by_layout(const ExperimentLog& log, Pairing pairing) {
  std::vector<int> counts(log.layouts->linked.size());
  for (const Pair& pair : log.pairs) counts.at(*pair.layout) += pair.pairing == pairing ? 1 : 0;
  return counts;
}

int latest_layout(const ExperimentLog& log) { return log.pairs.empty() ? 0 : *log.pairs.back().layout; }

}  // namespace

int layout_of_check(const ExperimentLog& log) {
  if (log.pairs.empty() || (log.unbroken_checks && !log.unbroken_checks->empty())) return latest_layout(log);
  const Pairing pairing = log.pairs.front().pairing;
  const stats::Values logs = logs_of_totals(paired_values(log.pairs, wall_time_metric(), pairing));
  return typical_layout(log, wall_time_metric(), pairing, std::exp(stats::median(logs)));
}

int layout_of_next(const ExperimentLog& log, Pairing next, Pairing of_ratio) {
  if (next != of_ratio) return latest_layout(log);
  const std::vector<int> counts = pairs_by_layout(log, of_ratio);
  return static_cast<int>(std::ranges::min_element(counts) - counts.begin());
}

bool set_of_layouts_is_due(const ExperimentLog& log, Pairing of_ratio, Seconds measured, Seconds to_link) {
  // The median of three drops a hiccup. Unbroken loops are too dear to repeat for that.
  const int enough_pairs = log.loops == Loops::unbroken ? 1 : 3;
  return log.layouts->linked.size() < kMostLayouts && measured >= to_link &&
         std::ranges::min(pairs_by_layout(log, of_ratio)) >= enough_pairs;
}

int typical_layout(const ExperimentLog& log, const Metric& metric, Pairing of_ratio, double ratio) {
  const PairedValues values = paired_values(log.pairs, metric, of_ratio);
  std::map<int, stats::Values> ratios;
  for (std::size_t i = 0; i < values.pairs.size(); ++i) {
    if (values.reference[i] > 0)
      ratios[*values.pairs[i]->layout].push_back(values.subject[i] / values.reference[i]);
  }
  const auto nearest = std::ranges::min_element(
      ratios, {}, [&](const auto& entry) { return std::abs(stats::median(entry.second) - ratio); });
  return nearest == ratios.end() ? 0 : nearest->first;
}

}  // namespace assay
