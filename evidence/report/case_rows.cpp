#include "evidence/report/case_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "evidence/base/text.hpp"
#include "evidence/report/case_text.hpp"
#include "evidence/report/names.hpp"
#include "evidence/report/wording.hpp"

namespace assay {
namespace {

struct FigureColumn {
  std::string_view gap;  // before it
  bool is_right_aligned = false;
};

constexpr std::array<FigureColumn, 6> kFigureColumns{
    {{"  ", true}, {" ", false}, {" ", true}, {"  ", true}, {" ", false}, {"  ", false}}};

using FigureCells = std::array<std::string, kFigureColumns.size()>;

// The profiler's overhead is no finding about the case.
FigureCells figure_cells(const CaseView& view, bool names_metric) {
  if (!view.compares) return {"", "", view.value, "", "", ""};
  return {view.baseline,
          view.both_values().empty() ? "" : "→",
          view.value,
          view.change,
          view.interval.empty() ? "" : "(" + view.interval + ")",
          names_metric ? abbreviate(printable(view.metric), kWidestMetric) : ""};
}

std::vector<std::string> aligned_figures(const std::vector<FigureCells>& rows) {
  std::vector<std::string> lines(rows.size());
  for (std::size_t column = 0; column < kFigureColumns.size(); ++column) {
    std::size_t width = 0;
    for (const FigureCells& row : rows) width = std::max(width, columns_of(row[column]));
    for (std::size_t i = 0; i < rows.size() && width > 0; ++i) {
      const std::string& cell = rows[i][column];
      lines[i] += kFigureColumns[column].gap;
      lines[i] += kFigureColumns[column].is_right_aligned ? fmt::format("{:>{}}", cell, width)
                                                          : fmt::format("{:<{}}", cell, width);
    }
  }
  return lines;
}

}  // namespace

std::string shared_metric(const std::vector<CaseView>& views) {
  std::set<std::string> metrics;
  for (const CaseView& view : views) {
    if (view.compares && view.verdict != Verdict::failed) metrics.insert(view.metric);
  }
  return metrics.size() == 1 ? *metrics.begin() : "";
}

std::vector<std::string> case_rows(const std::vector<CaseView>& views, const std::vector<std::size_t>& shown,
                                   const ReportOptions& options) {
  if (shown.empty()) return {};
  const bool names_metrics = shared_metric(views).empty();
  std::vector<FigureCells> cells;
  std::size_t verdict_width = 8;  // so that figures begin under the suite's words
  for (const std::size_t index : shown) {
    cells.push_back(figure_cells(views[index], names_metrics));
    verdict_width = std::max(verdict_width, heading_of(views[index].verdict, views[index].gain).size());
  }
  std::vector<std::string> rows = aligned_figures(cells);
  const auto taken = static_cast<int>(4 + verdict_width + columns_of(rows[0]));
  const std::vector<std::string> titles = short_titles(views, options.name_width(options.width - taken));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const CaseView& view = views[shown[i]];
    rows[i] = fmt::format("  {}{}  {}\n", verdict_text(view.verdict, view.gain, verdict_width, options),
                          rows[i], titles[shown[i]]);
  }
  return rows;
}

}  // namespace assay
