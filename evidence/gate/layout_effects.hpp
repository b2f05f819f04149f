#pragma once

// Pairs in one layout share its luck. What follows from that, for the interval and for the checks.

#include <map>

#include "evidence/gate/ratio.hpp"

namespace assay {

// A log ratio for each of some pairs, sorted into their layouts.
class LayoutEffects {
 public:
  // `logs` has one value for each of `values.pairs`.
  LayoutEffects(const PairedValues& values, const stats::Values& logs);

  // How far a layout lies from the others. 0 unless the layouts clearly differ.
  double of(std::optional<int> layout) const;

  // `logs`, each less the effect of its pair's layout.
  stats::Values removed_from(const PairedValues& values, stats::Values logs) const;

  // `of_pairs` takes the pairs for independent. This also holds the mean over layouts, each of which counts
  // for its median, or for its mean if rare slow processes matter. Only whole sets of layouts count.
  Estimate widened(const Estimate& of_pairs, bool by_means, stats::ErrorRates errors) const;

  // In whole sets.
  int layouts() const { return static_cast<int>(groups_.size()); }

 private:
  std::vector<stats::Values> groups_;  // by the layout's number
  stats::Values medians_;
  bool differ_ = false;
};

// The as-built checks' median ratio, if there are enough and every one is beyond the tolerance.
std::optional<double> slowdown_as_built(const Observations& observations, const Edition& edition);

// Whether another such check could yet show that.
bool as_built_check_is_due(const Observations& observations, const Edition& edition);

}  // namespace assay
