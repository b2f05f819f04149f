#include "evidence/report/timeline_sections.hpp"

#include <fmt/format.h>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/record/conclusion.hpp"
#include "evidence/report/timeline_text.hpp"
#include "evidence/report/wording.hpp"

namespace assay {
namespace {

std::string device_text(const DeviceFacts& device) {
  std::vector<std::string> parts;
  if (device.name) parts.push_back(*device.name);
  if (device.ordinal) parts.push_back(fmt::format("number {}", *device.ordinal));
  if (device.memory_bytes) parts.push_back(format_bytes(*device.memory_bytes));
  if (device.driver_version) parts.push_back("driver " + *device.driver_version);
  if (device.runtime_version) parts.push_back("runtime " + *device.runtime_version);
  return join(parts, ", ");
}

Table series_table(const Record& record, SeriesKind kind, std::string title, std::string_view note) {
  Table table{
      std::move(title),
      "",
      {{"Metric", CellStyle::code}, {"Count"}, {"Mean"}, {"Median"}, {"p99"}, {"Longest"}, {"Total"}}};
  if (!record.main().timeline) return table;
  table.note = fmt::format("{} The timeline has {}.", note,
                           describe_timeline(*record.main().timeline, report_wording()));
  if (record.baseline().timeline) table.columns.push_back({"Baseline's mean"});
  for (const SeriesSummary& series : record.main().timeline->series) {
    if (series.kind != kind) continue;
    table.rows.push_back({series.metric, std::to_string(series.n), format_ns(series.mean_ns),
                          format_ns(series.median_ns), format_ns(series.p99_ns), format_ns(series.max_ns),
                          format_ns(series.total_ns)});
    if (!record.baseline().timeline) continue;
    const SeriesSummary* before = find_series(record.baseline().timeline, series.metric);
    table.rows.back().push_back(before != nullptr ? format_ns(before->mean_ns) : "");
  }
  return table;
}

}  // namespace

Table phases_table(const Record& record) {
  return series_table(record, SeriesKind::phase, "Phases of events",
                      "The wait is the queue delay and the device's time.");
}

Table zones_table(const Record& record) {
  return series_table(record, SeriesKind::zone, "Zones", "A zone's time includes the zones inside it.");
}

Table marks_table(const Record& record) {
  return series_table(record, SeriesKind::mark, "Marks", "A mark's time is that since the mark before it.");
}

Table event_runs_table(const Record& record) {
  Table table{
      "Event runs",
      "",
      {{"Run", CellStyle::code}, {"Events"}, {"Device", CellStyle::text}, {"Metadata", CellStyle::code}}};
  if (!record.main().timeline) return table;
  for (const EventsManifest& run : record.main().timeline->runs) {
    std::vector<std::string> keys;
    keys.reserve(run.metadata.size());
    for (const auto& [key, value] : run.metadata) keys.push_back(fmt::format("{}={}", key, value));
    table.rows.push_back({run.name.value_or(std::to_string(table.rows.size() + 1)),
                          std::to_string(run.event_count), device_text(run.device),
                          abbreviate(join(keys, ", "), 300)});
  }
  return table;
}

}  // namespace assay
