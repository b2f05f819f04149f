// The figures of a heap profile that budgets and baselines can gate.
#pragma once

#include "evidence/base/json/fields.hpp"

namespace assay {

enum class HeapViewKind { alloc, peak, added, dealloc, churn, churn_alloc };
constexpr auto names_of(HeapViewKind) {
  return enum_names("alloc", "peak", "added", "dealloc", "churn", "churn-alloc");
}
inline constexpr std::array kHeapViewKinds{HeapViewKind::alloc, HeapViewKind::peak,
                                           HeapViewKind::added, HeapViewKind::dealloc,
                                           HeapViewKind::churn, HeapViewKind::churn_alloc};

enum class HeapQuantity { count, requested, actual };
constexpr auto names_of(HeapQuantity) { return enum_names("count", "requested", "actual"); }
inline constexpr std::array kHeapQuantities{HeapQuantity::count, HeapQuantity::requested,
                                            HeapQuantity::actual};

struct HeapMetricFamily {
  std::string_view name;
  HeapViewKind view;
  HeapQuantity quantity;
};

inline constexpr std::array kHeapMetricFamilies{
    HeapMetricFamily{"allocations", HeapViewKind::alloc, HeapQuantity::count},
    HeapMetricFamily{"allocated_bytes", HeapViewKind::alloc, HeapQuantity::actual},
    HeapMetricFamily{"requested_bytes", HeapViewKind::alloc, HeapQuantity::requested},
    HeapMetricFamily{"peak_bytes", HeapViewKind::peak, HeapQuantity::actual},
    HeapMetricFamily{"added_bytes", HeapViewKind::added, HeapQuantity::actual},
};

// A family's name, for the process, or "name:REGION".
struct HeapMetric : HeapMetricFamily {
  std::optional<std::string> region;

  std::string full_name() const { return std::string(name) + (region ? ":" + *region : ""); }
};

std::optional<HeapMetric> heap_metric_named(std::string_view name);

}  // namespace assay
