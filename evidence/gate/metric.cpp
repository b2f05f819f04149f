#include "evidence/gate/metric.hpp"

#include "evidence/base/error.hpp"
#include "evidence/base/suggestion.hpp"
#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/sections/heap/heap_metric.hpp"
#include "evidence/sections/timeline/series_metric.hpp"

namespace assay {
namespace {

struct MetricFamily {
  std::string_view name;      // a name that ends in a colon takes an argument
  std::string_view argument;  // as the help shows it
  Unit unit;
  std::string_view read_from;
};

constexpr std::array kMetricFamilies{
    MetricFamily{kWallTime, "", Unit::nanoseconds, "wall time"},
    MetricFamily{kCpuTime, "", Unit::nanoseconds, "user and system CPU time"},
    MetricFamily{kPeakRss, "", Unit::bytes, "the peak resident memory of each process"},
    MetricFamily{kManualTime, "", Unit::nanoseconds,
                 "the time per iteration that the benchmark reports itself"},
    MetricFamily{kInstructions, "", Unit::count, "user-mode instructions per call"},
    MetricFamily{"zone:", "NAME[:STATISTIC]", Unit::nanoseconds, "a zone of the timeline"},
    MetricFamily{"phase:", "NAME[:STATISTIC]", Unit::nanoseconds, "a phase of the timeline's events"},
    MetricFamily{"mark:", "NAME[:STATISTIC]", Unit::nanoseconds, "the time up to a mark of the timeline"},
    MetricFamily{kCounterPrefix, "NAME", Unit::count, "a Google Benchmark counter"},
    MetricFamily{"output:", "REGEX", Unit::count, "the last number that the regex captured from the output"},
};

Metric metric_from(const HeapMetric& heap) {
  return {.name = heap.full_name(),
          .unit = heap.quantity == HeapQuantity::count ? Unit::count : Unit::bytes,
          .read_from = std::string(heap.read_from) + (heap.region ? ", in the region " + *heap.region : ""),
          .needs_heap_profile = true};
}

}  // namespace

Metric parse_metric(std::string_view text) {
  if (const auto heap = heap_metric_named(text)) return metric_from(*heap);
  std::vector<std::string> choices;
  for (const auto& family : kMetricFamilies) {
    choices.push_back(fmt::format("{}{}", family.name, family.argument));
    const bool has_argument = text.starts_with(family.name) && text.size() > family.name.size();
    if (family.argument.empty() ? text != family.name : !has_argument) continue;
    Metric metric{std::string(text), family.unit, false, std::string(family.read_from)};
    if (family.name.starts_with(kOutput)) {
      metric.name = kOutput;
      metric.pattern = text.substr(family.name.size());
    }
    const auto series = parse_series_metric(text);
    if (series) metric.read_from = series->description();
    metric.higher_is_better = !series && metric.name.ends_with("_per_second");
    return metric;
  }
  for (const auto& family : kHeapMetricFamilies) choices.emplace_back(family.name);
  throw Error("'{}' is not a metric.{} The metrics are {}.", printable(text), did_you_mean(text, choices),
              join(choices, ", "));
}

Metric metric_of(const Plan& plan) {
  Metric metric = parse_metric(plan.metric);
  metric.higher_is_better = plan.higher_is_better.value_or(metric.higher_is_better);
  return metric;
}

std::string format_value(double value, Unit unit) {
  if (unit == Unit::nanoseconds) return format_ns(value);
  return unit == Unit::bytes ? format_bytes(value) : format_count(value);
}

}  // namespace assay
