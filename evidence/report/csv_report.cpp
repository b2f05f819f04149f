#include <fmt/format.h>

#include <ostream>

#include "evidence/base/text.hpp"
#include "evidence/report/overview.hpp"

namespace assay {
namespace {

// A spreadsheet runs a cell that starts like a formula, quoted or not; an apostrophe makes it text.
std::string csv_text(std::string_view text) {
  const std::string_view start = trim(text).substr(0, 1);
  const bool like_formula = !start.empty() && contains("=+-@", start);
  std::string cell = (like_formula ? "'" : "") + printable(text);
  if (cell.find_first_of("\",;") == std::string::npos) return cell;
  return '"' + replace_all(cell, "\"", "\"\"") + '"';
}

constexpr std::array kCsvColumns{
    "name",        "verdict",        "metric",          "unit",         "baseline_value",
    "value",       "scale",          "ratio",           "ratio_low",    "ratio_high",
    "change",      "max_slowdown",   "pairing",         "pairs",        "baseline_median_ns",
    "median_ns",   "mean_ns",        "min_ns",          "max_ns",       "p99_ns",
    "calls",       "peak_rss_bytes", "overhead",        "overhead_low", "overhead_high",
    "limitations", "source_commit",  "baseline_commit", "started_at",   "run_id",
    "min_speedup"};

// What was not measured stays an empty cell.
class CsvRow {
 public:
  void text(std::string column, std::string_view value) { cells_[std::move(column)] = csv_text(value); }
  void number(std::string column, std::optional<double> value) {
    if (value) cells_[std::move(column)] = fmt::format("{}", *value);
  }
  void estimate(const std::string& column, const Estimate& value) {
    number(column, value.estimate);
    number(column + "_low", value.low);
    number(column + "_high", value.high);
  }

  std::string line() {
    std::vector<std::string> cells;
    cells.reserve(kCsvColumns.size());
    for (const char* column : kCsvColumns) cells.push_back(cells_[column]);
    return join(cells, ",") + "\n";
  }

 private:
  std::map<std::string, std::string> cells_;
};

void add_main_arm(const ArmSummary& arm, CsvRow& row) {
  row.number("value", arm.metric_median);
  row.number("peak_rss_bytes", arm.peak_rss_bytes);
  if (!arm.per_call) return;
  row.number("median_ns", arm.per_call->median_ns);
  row.number("mean_ns", arm.per_call->mean_ns);
  row.number("min_ns", arm.per_call->min_ns);
  row.number("max_ns", arm.per_call->max_ns);
  row.number("p99_ns", arm.per_call->p99_ns);
  row.number("calls", arm.per_call->n);
}

void add_comparison(const Experiment& comparison, CsvRow& row) {
  row.number("max_slowdown", comparison.max_slowdown);
  row.number("min_speedup", comparison.min_speedup);
  if (const auto& baseline = comparison.reference) {
    row.number("baseline_value", baseline->metric_median);
    if (baseline->per_call) row.number("baseline_median_ns", baseline->per_call->median_ns);
  }
  if (!comparison.ratio) return;
  row.text("scale", name_of(comparison.ratio->scale));
  row.estimate("ratio", *comparison.ratio);
  row.text("change", name_of(comparison.change));
}

void add_measurements(const Record& record, CsvRow& row) {
  const Experiment& experiment = *record.experiment();
  row.text("metric", experiment.metric);
  row.text("unit", name_of(experiment.unit));
  row.text("pairing", name_of(experiment.pairing));
  row.number("pairs", experiment.pairs);
  if (record.main_arm()) add_main_arm(*record.main_arm(), row);
  if (!record.main_arm() && record.imported) row.number("mean_ns", record.imported->main.mean_ns);
  if (record.comparison) {
    add_comparison(experiment, row);
  } else if (experiment.ratio && experiment.assessment == Verdict::measured) {
    row.estimate("overhead", *experiment.ratio);
  }
}

CsvRow row_of_record(const Record& record) {
  CsvRow row;
  row.text("name", record.workload.name);
  row.text("verdict", name_of(record.verdict));
  if (record.experiment() != nullptr && record.verdict != Verdict::failed) add_measurements(record, row);
  std::vector<std::string> codes;
  codes.reserve(record.limitations.size());
  for (const auto& limitation : record.limitations) codes.push_back(limitation.code);
  row.text("limitations", join(codes, " "));
  row.text("source_commit", record.identity.source_commit.value_or(""));
  row.text("baseline_commit", record.identity.baseline_commit.value_or(""));
  row.text("started_at", record.identity.started_at);
  row.text("run_id", record.identity.run_id);
  return row;
}

void write_unmeasured(const std::vector<std::string>& names, std::string_view why, std::ostream& out) {
  for (const auto& name : names) {
    CsvRow row;
    row.text("name", name);
    row.text("verdict", why);
    out << row.line();
  }
}

}  // namespace

void write_csv_report(const Report& report, const ReportOptions& /*options*/, std::ostream& out) {
  const Overview overview = overview_of(report);
  out << join({kCsvColumns.begin(), kCsvColumns.end()}, ",") << "\n";
  for (const Evidence* evidence : overview.cases) out << row_of_record(evidence->record).line();
  for (const UnaffectedRow& each : report.unaffected) write_unmeasured({each.name}, "unaffected", out);
  write_unmeasured(report.removed, "removed", out);
  write_unmeasured(report.skipped, "skipped", out);
  write_unmeasured(report.unmeasured, "unmeasured", out);
  if (report.is_incomplete) write_unmeasured({""}, "incomplete", out);
}

}  // namespace assay
