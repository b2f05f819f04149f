#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "evidence/base/text.hpp"
#include "evidence/record/trailer.hpp"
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
    "name",        "verdict",        "metric",          "unit",           "baseline_value",
    "value",       "scale",          "ratio",           "ratio_low",      "ratio_high",
    "change",      "max_slowdown",   "pairing",         "pairs",          "baseline_median_ns",
    "median_ns",   "mean_ns",        "min_ns",          "max_ns",         "p99_ns",
    "calls",       "peak_rss_bytes", "overhead",        "overhead_low",   "overhead_high",
    "limitations", "source_commit",  "baseline_commit", "started_at",     "run_id",
    "min_speedup", "accepted",       "accepted_reason", "accepted_commit"};

// Only a report with a ranking has these, and then a column for each parameter.
constexpr std::array kCsvRankingColumns{"place", "series", "value_low", "value_high"};
constexpr const char* kCsvParameterPrefix = "parameter_";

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

  std::string line(const std::vector<std::string>& columns) {
    std::vector<std::string> cells;
    cells.reserve(columns.size());
    for (const std::string& column : columns) cells.push_back(cells_[column]);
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

void add_identity(const Identity& identity, CsvRow& row) {
  row.text("source_commit", identity.source_commit.value_or(""));
  row.text("baseline_commit", identity.baseline_commit.value_or(""));
  row.text("started_at", identity.started_at);
  row.text("run_id", identity.run_id);
}

void add_acceptance(const Acceptance& acceptance, CsvRow& row) {
  row.text("accepted", written_limit(acceptance.limit));
  row.text("accepted_reason", acceptance.reason);
  row.text("accepted_commit", acceptance.commit.value_or(""));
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
  add_identity(record.identity, row);
  if (record.accepted) add_acceptance(*record.accepted, row);
  return row;
}

void add_unmeasured(const std::vector<std::string>& names, std::string_view why, std::vector<CsvRow>& rows) {
  for (const auto& name : names) {
    rows.emplace_back().text("name", name);
    rows.back().text("verdict", why);
  }
}

void add_removed(const Report& report, std::vector<CsvRow>& rows) {
  std::map<std::string_view, const Acceptance*> accepted;
  for (const AcceptedCase& each :
       report.review ? std::span(report.review->accepted) : std::span<const AcceptedCase>()) {
    if (each.is_of_removal()) accepted[each.name] = &each;
  }
  for (const std::string& name : report.removed) {
    add_unmeasured({name}, "removed", rows);
    if (accepted.contains(name)) add_acceptance(*accepted.at(name), rows.back());
  }
}

CsvRow row_of_alternative(const AlternativeFacts& facts, std::string_view verdict, const Identity& identity) {
  CsvRow row;
  row.text("name", facts.name);
  row.text("verdict", verdict);
  row.text("series", facts.series.value_or(""));
  for (const auto& [name, value] : facts.parameters.value_or(ParameterValues{})) {
    row.text(kCsvParameterPrefix + name, value);
    if (value.starts_with('-')) row.number(kCsvParameterPrefix + name, parse_number(value));
  }
  add_identity(identity, row);
  return row;
}

void add_alternatives(const ReportedRanking& reported, std::vector<CsvRow>& rows) {
  const Ranking& ranking = reported.ranking;
  std::vector<std::string> codes;
  codes.reserve(ranking.limitations.size());
  for (const auto& limitation : ranking.limitations) codes.push_back(limitation.code);
  for (const RankingRow& ranked : ranking.ranking) {
    CsvRow& row = rows.emplace_back(
        row_of_alternative(ranked, ranked.has_interval ? "measured" : "inconclusive", reported.identity));
    row.text("metric", ranking.metric);
    row.text("unit", name_of(ranking.unit));
    row.estimate("value", ranked.value);
    row.text("scale", name_of(ranking.scale));
    row.estimate("ratio", ranked.ratio);
    row.number("pairs", ranked.pairs);
    row.number("place", ranked.place);
    row.text("limitations", join(codes, " "));
  }
  for (const FailedAlternative& failed : ranking.failed)
    rows.push_back(row_of_alternative(failed, "failed", reported.identity));
  add_unmeasured(ranking.unmeasured, "unmeasured", rows);
}

std::vector<std::string> csv_columns(const Report& report) {
  std::vector<std::string> columns(kCsvColumns.begin(), kCsvColumns.end());
  if (!report.rankings.empty())
    columns.insert(columns.end(), kCsvRankingColumns.begin(), kCsvRankingColumns.end());
  for (const ReportedRanking& each : report.rankings) {
    for (const AlternativeFacts& facts : each.ranking.alternatives) {
      for (const ParameterValue& parameter : facts.parameters.value_or(ParameterValues{})) {
        const std::string column = kCsvParameterPrefix + parameter.name;
        if (std::ranges::count(columns, column) == 0) columns.push_back(column);
      }
    }
  }
  return columns;
}

}  // namespace

void write_csv_report(const Report& report, const ReportOptions& /*options*/, std::ostream& out) {
  const Overview overview = overview_of(report);
  std::vector<CsvRow> rows;
  for (const Evidence* evidence : overview.cases) rows.push_back(row_of_record(evidence->record));
  for (const UnaffectedRow& each : report.unaffected) add_unmeasured({each.name}, "unaffected", rows);
  add_removed(report, rows);
  add_unmeasured(report.skipped, "skipped", rows);
  add_unmeasured(report.unmeasured, "unmeasured", rows);
  if (report.is_incomplete) add_unmeasured({""}, "incomplete", rows);
  for (const ReportedRanking& each : report.rankings) add_alternatives(each, rows);

  const std::vector<std::string> columns = csv_columns(report);
  CsvRow titles;
  for (const std::string& column : columns) titles.text(column, column);
  out << titles.line(columns);
  for (CsvRow& row : rows) out << row.line(columns);
}

}  // namespace assay
