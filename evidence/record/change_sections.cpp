#include "evidence/record/change_sections.hpp"

#include <fmt/format.h>

#include <cmath>

#include "evidence/gate/ratio.hpp"
#include "evidence/sections/change/change_limitations.hpp"

namespace assay {
namespace {

std::optional<CallTime> call_time(const ExperimentLog& log, const Edition& edition, Pairing pairing,
                                  const Metric& metric) {
  constexpr double kErrorEachSide = 0.025;
  constexpr double kLargestRatio = 1e12;  // keeps a stranger's observations from overflowing a product
  const auto ratio = estimate_ratio(log, metric, pairing, {kErrorEachSide, kErrorEachSide}, edition);
  if (!ratio || ratio->scale != Scale::ratio || ratio->high.value_or(ratio->estimate) > kLargestRatio) {
    return std::nullopt;
  }
  stats::Values solo = paired_values(log.pairs, metric, Pairing::alternate).reference;
  if (solo.empty()) solo = paired_values(log.pairs, metric, pairing).reference;
  return CallTime{stats::median(std::move(solo)), *ratio};
}

// Added sleep or lost parallelism changes wall time and leaves CPU time, and so a CPU profile, as it was.
std::optional<Limitation> change_off_cpu(const ExperimentLog& log, const Edition& edition, Pairing pairing,
                                         const ChangeAttribution& cpu) {
  const auto wall = call_time(log, edition, pairing, wall_time_metric());
  if (!wall || cpu.event != SampledEvent::cpu_time || !(wall->ratio.above(1) || wall->ratio.below(1))) {
    return std::nullopt;
  }
  const double wall_change_ns = wall->baseline_ns * (wall->ratio.estimate - 1);
  if (wall_change_ns == 0 || cpu.change_ns.estimate / wall_change_ns >= 0.5) return std::nullopt;
  return Limitation("change_off_cpu", {{"change_ns", std::abs(wall_change_ns)}});
}

}  // namespace

void add_change_sections(const Observations& observations, const Edition& edition, Record& record) {
  if (observations.main().build && observations.baseline().build)
    record.build_differences = build_differences(observations, edition);
  if (!record.comparison || !observations.arms.subject.cpu_profile ||
      !observations.arms.reference.cpu_profile)
    return;

  const ExperimentLog& log = *observations.comparison;
  const Pairing pairing = record.comparison->pairing;
  const bool wall = observations.arms.subject.cpu_profile->sampler.event == SampledEvent::wall_time;
  const auto time = call_time(log, edition, pairing, wall ? wall_time_metric() : cpu_time_metric());
  if (!time) return;
  const auto compared = observations.compared_functions.value_or(std::vector<ComparedFunction>{});
  record.change_attribution =
      attribute_change(*observations.arms.reference.cpu_profile, *observations.arms.subject.cpu_profile,
                       *time, compared, edition);
  if (!record.change_attribution) return;

  const bool counts_waiting =
      observations.plan.metric.kind != MetricKind::cpu_time || edition.former.waiting_explains_cpu_time;
  if (auto off_cpu = change_off_cpu(log, edition, pairing, *record.change_attribution);
      off_cpu && counts_waiting) {
    record.limitations.push_back(std::move(*off_cpu));
  } else {
    add_change_limitations(*record.change_attribution, compared, record.limitations);
  }
}

}  // namespace assay
