#include "evidence/sections/heap/heap_values.hpp"

namespace assay {
namespace {

void add_metric_values(const HeapProfile& profile, const HeapScope& scope,
                       std::map<std::string, double>& values) {
  for (const HeapMetricFamily& family : kHeapMetricFamilies) {
    const HeapAmount total = heap_total(scope, family.view);
    // That no block was sampled does not show that there was none.
    if (profile.request.sample_bytes && total.count == 0) continue;
    values[HeapMetric{family, scope.region}.full_name()] =
        static_cast<double>(quantity_of(total, family.quantity)) / heap_divisor(profile, scope, family.view);
  }
}

}  // namespace

std::map<std::string, double> heap_metric_values(const HeapProfile& profile) {
  std::map<std::string, double> values;
  if (!has_heap_figures(profile) || are_hooks_bypassed(profile) || profile.gaps.lost_events > 0)
    return values;
  add_metric_values(profile, profile.process, values);
  if (profile.gaps.lost_region_entries > 0) return values;
  for (const HeapScope& scope : profile.regions) add_metric_values(profile, scope, values);
  return values;
}

}  // namespace assay
