#include "evidence/gate/layout_effects.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/stats/strata.hpp"

namespace assay {
namespace {

// Absent once one of them is within the tolerance.
std::optional<stats::Values> as_built_ratios(const Observations& observations) {
  const auto& checks = observations.comparison->as_built_checks;
  if (!checks || checks->empty()) return stats::Values{};
  const Plan& plan = observations.plan;
  const PairedValues values = paired_values(*checks, plan.metric, checks->front().pairing);
  if (values.pairs.size() < checks->size()) return std::nullopt;
  stats::Values ratios;
  for (const double log : logs_of_totals(values)) {
    const double worsening = plan.metric.higher_is_better() ? -log : log;
    if (!std::isfinite(log) || worsening <= std::log1p(plan.allowed_worsening())) return std::nullopt;
    ratios.push_back(std::exp(log));
  }
  return ratios;
}

}  // namespace

LayoutEffects::LayoutEffects(const PairedValues& values, const stats::Values& logs) : groups_(kMostLayouts) {
  for (std::size_t i = 0; i < logs.size(); ++i) {
    const int layout = values.pairs[i]->layout.value_or(-1);
    if (layout >= 0 && layout < kMostLayouts && std::isfinite(logs[i])) groups_[layout].push_back(logs[i]);
  }
  const auto measured = std::ranges::find_if(groups_, &stats::Values::empty) - groups_.begin();
  groups_.resize(measured - measured % kLayoutsPerSet);
  for (const stats::Values& group : groups_) medians_.push_back(stats::median(group));
  differ_ = stats::groups_differ(groups_);
}

double LayoutEffects::of(std::optional<int> layout) const {
  if (!differ_ || !layout || *layout < 0 || *layout >= layouts()) return 0;
  return medians_[*layout] - stats::mean(medians_);
}

stats::Values LayoutEffects::removed_from(const PairedValues& values, stats::Values logs) const {
  for (std::size_t i = 0; i < logs.size(); ++i) logs[i] -= of(values.pairs[i]->layout);
  return logs;
}

Estimate LayoutEffects::widened(const Estimate& of_pairs, bool by_means, stats::ErrorRates errors) const {
  if (groups_.empty()) return {of_pairs.estimate};
  stats::Values centres = medians_;
  if (by_means) std::ranges::transform(groups_, centres.begin(), stats::mean);
  const Estimate of_layouts = stats::mean_of_blocks(centres, kLayoutsPerSet, errors);
  if (!of_layouts.is_bounded()) return {of_pairs.estimate};

  // Where layouts clearly differ, the pairs' clipped centre is that of the commonest kind of layout.
  const Estimate& other = differ_ ? of_layouts : of_pairs;
  Estimate both{other.estimate};
  if (of_pairs.low) both.low = std::min(*of_layouts.low, *other.low);
  if (of_pairs.high) both.high = std::max(*of_layouts.high, *other.high);
  return both;
}

std::optional<double> slowdown_as_built(const Observations& observations, const Edition& edition) {
  const auto ratios = as_built_ratios(observations);
  if (!ratios || ratios->size() < edition.gate.as_built_checks) return std::nullopt;
  return stats::median(*ratios);
}

bool as_built_check_is_due(const Observations& observations, const Edition& edition) {
  const auto ratios = as_built_ratios(observations);
  return ratios && ratios->size() < edition.gate.as_built_checks;
}

}  // namespace assay
