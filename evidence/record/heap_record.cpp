#include "evidence/record/heap_record.hpp"

#include <algorithm>

#include "evidence/gate/budget.hpp"
#include "evidence/sections/heap/heap_limitations.hpp"

namespace assay {
namespace {

std::vector<HeapMetric> gated_heap_metrics(const Plan& plan) {
  std::vector<HeapMetric> metrics;
  for (const Metric& metric : plan.metrics()) {
    if (metric.heap) metrics.push_back(*metric.heap);
  }
  return metrics;
}

std::optional<HeapMetric> first_exceeded(const Record& record, const Plan& plan) {
  for (std::size_t i = 0; i < plan.budgets.size(); ++i) {
    const auto& metric = plan.budgets[i].metric.heap;
    if (metric && record.budgets[i].assessment == Verdict::regression) return metric;
  }
  return std::nullopt;
}

// Those of the baseline, if the candidate does not share them.
void add_heap_limitations(const HeapProfile& profile, bool in_baseline, const Edition& edition,
                          Limitations& limitations) {
  for (Limitation& limitation : heap_limitations(profile, edition)) {
    const auto is_same = [&](const Limitation& other) { return other.code == limitation.code; };
    if (std::any_of(limitations.begin(), limitations.end(), is_same)) continue;
    limitations.push_back(in_baseline ? limitation.with({"in_baseline", true}) : std::move(limitation));
  }
}

void note_missing_region(const HeapProfile& profile, const Plan& plan, Limitations& limitations) {
  for (const HeapMetric& metric : gated_heap_metrics(plan)) {
    if (find_heap_scope(profile, metric.region) != nullptr) continue;
    std::vector<std::string> names;
    for (const HeapScope& scope : profile.regions) names.push_back(*scope.region);
    limitations.push_back(
        Limitation("heap_region_not_entered",
                   {{"region", metric.region}, {"metric", metric.full_name()}, {"entered", names}}));
    return;
  }
}

}  // namespace

void add_heap_profile(const Observations& observations, const Edition& edition, Record& record) {
  const HeapProfile& profile = *observations.arms.subject.heap_profile;
  const std::optional<HeapProfile>& baseline = observations.arms.reference.heap_profile;
  check_heap_profile(profile);
  add_heap_limitations(profile, false, edition, record.limitations);
  if (baseline) {
    check_heap_profile(*baseline);
    add_heap_limitations(*baseline, true, edition, record.limitations);
  }
  if (!has_heap_figures(profile)) return;

  note_missing_region(profile, observations.plan, record.limitations);
  record.heap = summarise_heap(profile);
  if (const auto metric = first_exceeded(record, observations.plan))
    record.heap->over_budget = find_heap_growth(nullptr, profile, *metric);
  if (baseline && has_heap_figures(*baseline)) {
    const std::vector<HeapMetric> gated = gated_heap_metrics(observations.plan);
    const HeapMetric metric = gated.empty() ? HeapMetric{kHeapMetricFamilies.front()} : gated.front();
    record.heap->grew = find_heap_growth(&*baseline, profile, metric);
  }
}

}  // namespace assay
