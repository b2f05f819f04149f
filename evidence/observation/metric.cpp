#include "evidence/observation/metric.hpp"

#include "evidence/base/error.hpp"
#include "evidence/base/suggestion.hpp"
#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"

namespace assay {
namespace {

struct MetricFamily {
  MetricKind kind;
  std::string_view name;      // a name that ends in a colon takes an argument
  std::string_view argument;  // as the help shows it
  Unit unit;
};

constexpr std::array kMetricFamilies{
    MetricFamily{MetricKind::wall_time, kWallTime, "", Unit::nanoseconds},
    MetricFamily{MetricKind::cpu_time, "cpu_time", "", Unit::nanoseconds},
    MetricFamily{MetricKind::peak_rss, "peak_rss", "", Unit::bytes},
    MetricFamily{MetricKind::manual_time, kManualTime, "", Unit::nanoseconds},
    MetricFamily{MetricKind::instructions, kInstructions, "", Unit::count},
    MetricFamily{MetricKind::series, "zone:", "NAME[:STATISTIC]", Unit::nanoseconds},
    MetricFamily{MetricKind::series, "phase:", "NAME[:STATISTIC]", Unit::nanoseconds},
    MetricFamily{MetricKind::series, "mark:", "NAME[:STATISTIC]", Unit::nanoseconds},
    MetricFamily{MetricKind::counter, kCounterPrefix, "NAME", Unit::count},
    MetricFamily{MetricKind::output, "output:", "REGEX", Unit::count},
};

Metric metric_from(const HeapMetric& heap) {
  return {.kind = MetricKind::heap,
          .text = heap.full_name(),
          .name = heap.full_name(),
          .unit = heap.quantity == HeapQuantity::count ? Unit::count : Unit::bytes,
          .heap = heap};
}

Metric metric_from(const MetricFamily& family, std::string_view text) {
  Metric metric{family.kind, std::string(text), std::string(text), family.unit};
  if (family.kind == MetricKind::output) {
    metric.name = kOutput;
    metric.pattern = text.substr(family.name.size());
  } else if (family.kind == MetricKind::series) {
    metric.series = parse_series_metric(text);
  }
  metric.is_rate = family.kind == MetricKind::counter && text.ends_with("_per_second");
  return metric;
}

}  // namespace

Metric parse_metric(std::string_view text) {
  if (const auto heap = heap_metric_named(text)) return metric_from(*heap);
  std::vector<std::string> choices;
  for (const auto& family : kMetricFamilies) {
    choices.push_back(fmt::format("{}{}", family.name, family.argument));
    const bool has_argument = text.starts_with(family.name) && text.size() > family.name.size();
    if (family.argument.empty() ? text == family.name : has_argument) return metric_from(family, text);
  }
  for (const auto& family : kHeapMetricFamilies) choices.emplace_back(family.name);
  throw Error("'{}' is not a metric.{} The metrics are {}.", printable(text), did_you_mean(text, choices),
              join(choices, ", "));
}

const Metric& wall_time_metric() {
  static const Metric metric;
  return metric;
}

const Metric& cpu_time_metric() {
  static const Metric metric = parse_metric("cpu_time");
  return metric;
}

std::string format_value(double value, Unit unit) {
  if (unit == Unit::nanoseconds) return format_ns(value);
  return unit == Unit::bytes ? format_bytes(value) : format_count(value);
}

}  // namespace assay
