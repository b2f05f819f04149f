// The figures of a heap profile that budgets and baselines can gate.
#pragma once

#include "evidence/sections/heap/heap_scope.hpp"

namespace assay {

struct HeapMetricFamily {
  std::string_view name;
  HeapViewKind view;
  HeapQuantity quantity;
  std::string_view read_from;  // completes "measured as ..."
};

inline constexpr std::array kHeapMetricFamilies{
    HeapMetricFamily{"allocations", HeapViewKind::alloc, HeapQuantity::count, "heap blocks allocated"},
    HeapMetricFamily{"allocated_bytes", HeapViewKind::alloc, HeapQuantity::actual,
                     "the actual size of the heap blocks allocated"},
    HeapMetricFamily{"requested_bytes", HeapViewKind::alloc, HeapQuantity::requested,
                     "the requested size of the heap blocks allocated"},
    HeapMetricFamily{"peak_bytes", HeapViewKind::peak, HeapQuantity::actual,
                     "the actual size of the heap blocks live at the peak"},
    HeapMetricFamily{"added_bytes", HeapViewKind::added, HeapQuantity::actual,
                     "the actual size of the heap blocks still live at the end"},
};

// A family's name, for the process, or "name:REGION".
struct HeapMetric : HeapMetricFamily {
  std::optional<std::string> region;

  std::string full_name() const { return std::string(name) + (region ? ":" + *region : ""); }
};

std::optional<HeapMetric> heap_metric_named(std::string_view name);

// Every metric of every scope, by full name. One that the profile cannot vouch for is left out, so that no
// gate passes because the hooks were blind.
std::map<std::string, double> heap_metric_values(const HeapProfile& profile);

}  // namespace assay
