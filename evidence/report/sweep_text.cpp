#include "evidence/report/sweep_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/report/chart_text.hpp"
#include "evidence/report/sweep_view.hpp"

namespace assay {
namespace {

std::size_t characters_in(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

// Columns that do not fit go into further blocks, each of which repeats the first.
void add_table_by_size(Table table, std::size_t most_rows, Sheet& sheet) {
  constexpr std::size_t kGap = 2;
  constexpr std::size_t kWidestCell = 34;
  const std::size_t rows = table.rows.size();
  std::vector<std::vector<std::string>> lines(1);
  for (const Column& column : table.columns) lines[0].push_back(column.title);
  const std::size_t shown = std::min(rows, most_rows);
  for (std::size_t i = 0; i < shown; ++i)
    lines.push_back(std::move(table.rows[i * (rows - 1) / std::max<std::size_t>(shown - 1, 1)]));

  std::vector<std::size_t> widths(table.columns.size());
  for (auto& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      line[i] = abbreviate(printable(line[i]), i == 0 ? 12 : kWidestCell);
      widths[i] = std::max(widths[i], characters_in(line[i]));
    }
  }
  for (std::size_t begin = 1, end = 2; begin < widths.size(); begin = end++) {
    std::size_t used = widths[0] + kGap + widths[begin];
    while (end < widths.size() && (used += kGap + widths[end]) <= sheet.room()) ++end;
    for (const auto& line : lines) {
      std::string text = fmt::format("{:>{}}", line[0], widths[0]);
      for (std::size_t i = begin; i < end; ++i) text += fmt::format("  {:<{}}", line[i], widths[i]);
      sheet.line("table", text.erase(text.find_last_not_of(' ') + 1));
    }
  }
  if (shown < rows) sheet.line("table", fmt::format("{} of {} sizes; `assay report` has all", shown, rows));
}

void add_sweep_curves(const SweepView& view, std::size_t most, const ReportOptions& options, Sheet& sheet) {
  const auto curves = view.curves();
  for (std::size_t i = 0; i < std::min(curves.size(), most); ++i) {
    const auto& [key, name, finding] = curves[i];
    sheet.styled_line("curves", fmt::format("{} {}", in_line_colour(key.empty() ? "●" : key, i, options),
                                            abbreviate(printable(name), sheet.room() - 4)));
    sheet.paragraph("curves", finding, "  ");
  }
  if (curves.size() > most) sheet.line("curves", fmt::format("and {} more", curves.size() - most));
}

std::string sweep_text(const Sweep& sweep, Unit unit, Detail detail, const ReportOptions& options) {
  const SweepView view(sweep, unit);
  const Chart chart = view.values_chart();
  const bool x_is_log = chart.x.is_logarithmic();
  const bool y_is_log = chart.y.is_logarithmic();
  const char* scales = x_is_log && y_is_log ? " (log-log)"
                       : x_is_log           ? " (log x)"
                       : y_is_log           ? " (log y)"
                                            : "";

  Sheet sheet(options);
  add_table_by_size(view.table(), by_detail(detail, 6, 12, SIZE_MAX), sheet);
  add_sweep_curves(view, by_detail(detail, kMostChartLines, kMostChartLines, SIZE_MAX), options, sheet);
  for (const std::string& sentence : view.findings()) sheet.paragraph("in short", sentence);
  return fmt::format("\n{}\n{}{}", styled(abbreviate(view.title() + scales, options.width), "1", options),
                     chart_text(chart, static_cast<int>(by_detail(detail, 8, 12, 14)), options),
                     sheet.text());
}

}  // namespace

std::string sweeps_text(const std::vector<Sweep>& sweeps, Unit unit, Detail detail,
                        const ReportOptions& options) {
  const std::size_t shown = std::min(sweeps.size(), by_detail(detail, 1, 3, SIZE_MAX));
  std::string text;
  for (std::size_t i = 0; i < shown; ++i) text += sweep_text(sweeps[i], unit, detail, options);
  if (shown == sweeps.size()) return text;
  return text + fmt::format("\n`assay report` shows all {} sweeps of the grid.\n", sweeps.size());
}

std::string sweeps_heading(const std::vector<Sweep>& sweeps) {
  std::vector<std::string> parameters;
  std::int64_t curves = 0;
  std::int64_t crossovers = 0;
  for (const Sweep& sweep : sweeps) {
    if (std::ranges::count(parameters, sweep.parameter) == 0) parameters.push_back(sweep.parameter);
    curves += std::ssize(sweep.curves);
    crossovers += std::ssize(sweep.crossovers);
  }
  return fmt::format("{} along {}{}", counted(curves, "curve"), join(parameters, " and "),
                     crossovers > 0 ? ", with " + counted(crossovers, "change") + " of winner" : "");
}

}  // namespace assay
