#include "evidence/record/claim_limitations.hpp"

#include "evidence/gate/assessment.hpp"
#include "evidence/gate/precision.hpp"
#include "evidence/record/catalogue/catalogue.hpp"

namespace assay {
namespace {

std::optional<Limitation> obstacle_to_gain(const Observations& observations, const Edition& edition,
                                           const Experiment& experiment) {
  if (!observations.comparison) return Limitation("gain_without_baseline");
  if (!experiment.ratio || experiment.assessment == Verdict::regression) return {};
  if (arms_are_identical(observations)) return Limitation("gain_of_identical_arms");
  if (experiment.ratio->scale == Scale::difference) return Limitation("gain_without_ratio");
  const Worsening worsening = worsening_of(experiment);
  if (verdict_of_interval(experiment, edition) != Verdict::inconclusive ||
      !worsening.value.above(worsening.limit))
    return {};
  return Limitation("gain_only_in_totals",
                    {{"totals", experiment.ratio->of_totals}, {"typical", experiment.ratio->estimate}});
}

Limitation missed_precision(const Experiment& experiment) {
  constexpr double kLongestWorthSayingS = 24 * 3600;
  Figures figures{{"asked_percent", *experiment.precision * 100}};
  if (const auto reached = experiment.reached_precision)
    figures.add({"reached_percent", std::min(*reached, 1e6) * 100});
  if (const auto more_s = more_time_for_precision(experiment); more_s && *more_s <= kLongestWorthSayingS)
    figures.add({"more_ns", *more_s * 1e9});
  return Limitation("imprecise", figures);
}

}  // namespace

void add_claim_limitations(const Observations& observations, const Edition& edition, Record& record) {
  const Experiment* experiment = record.experiment();
  if (experiment == nullptr || record.failure) return;
  Limitations& limitations = record.limitations;
  if (lacks_precision(*experiment)) limitations.insert(limitations.begin(), missed_precision(*experiment));
  if (!experiment->min_speedup) return;
  for (Limitation& limitation : limitations) {
    if (traits_of(limitation.code).speaks_of_limit) limitation = limitation.with({"claimed", true});
  }
  if (auto obstacle = obstacle_to_gain(observations, edition, *experiment))
    limitations.insert(limitations.begin(), std::move(*obstacle));
}

}  // namespace assay
