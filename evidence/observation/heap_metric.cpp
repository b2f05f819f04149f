#include "evidence/observation/heap_metric.hpp"

namespace assay {

std::optional<HeapMetric> heap_metric_named(std::string_view name) {
  const std::size_t colon = name.find(':');
  for (const HeapMetricFamily& family : kHeapMetricFamilies) {
    if (family.name != name.substr(0, colon)) continue;
    if (colon == std::string_view::npos) return HeapMetric{family};
    if (colon + 1 < name.size()) return HeapMetric{family, std::string(name.substr(colon + 1))};
  }
  return std::nullopt;
}

}  // namespace assay
