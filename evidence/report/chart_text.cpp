#include "evidence/report/chart_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evidence/base/text.hpp"
#include "evidence/report/text_sheet.hpp"

namespace assay {
namespace {

constexpr int kValueMargin = 12;  // the labels of the values and their axis
constexpr int kWidestPlot = 76;
constexpr int kDotsAcross = 2;  // in one character
constexpr int kDotsDown = 4;

// Characters with Braille dots, on which a mark covers dots and dots cover a backdrop.
class DotCanvas {
 public:
  DotCanvas(int columns, int rows) : columns_(columns), rows_(rows), cells_(columns * rows) {}

  int column_at(double x) const { return dot_across(x) / kDotsAcross; }
  int row_at(double y) const { return dot_down(y) / kDotsDown; }

  void stroke(double x0, double y0, double x1, double y1, std::size_t line) {
    constexpr std::array<std::array<int, kDotsDown>, kDotsAcross> kBits{{{1, 2, 4, 64}, {8, 16, 32, 128}}};
    const int steps =
        std::max({std::abs(dot_across(x1) - dot_across(x0)), std::abs(dot_down(y1) - dot_down(y0)), 1});
    for (int step = 0; step <= steps; ++step) {
      const double part = static_cast<double>(step) / steps;
      const int across = dot_across(std::lerp(x0, x1, part));
      const int down = dot_down(std::lerp(y0, y1, part));
      Cell& cell = at(across / kDotsAcross, down / kDotsDown);
      cell.dots |= kBits[across % kDotsAcross][down % kDotsDown];
      if (cell.mark.empty()) cell.line = line;
    }
  }

  // Shades the characters that the band reaches well into.
  void shade(double x0, const Estimate& y0, double x1, const Estimate& y1, std::size_t line) {
    const int first = column_at(x0);
    const int last = column_at(x1);
    for (int column = first; column <= last; ++column) {
      const double part = static_cast<double>(column - first) / std::max(last - first, 1);
      for (int row = 0; row < rows_; ++row) {
        const double middle = 1 - (row + 0.5) / rows_;
        const double covered = std::min(middle + 0.5 / rows_, std::lerp(*y0.high, *y1.high, part)) -
                               std::max(middle - 0.5 / rows_, std::lerp(*y0.low, *y1.low, part));
        if (covered * rows_ > 0.25) at(column, row) = {.backdrop = "░", .line = line};
      }
    }
  }

  void rule(double y) {
    for (int column = 0; column < columns_; ++column) at(column, row_at(y)).backdrop = "╌";
  }

  void mark(double x, double y, const std::string& key, std::size_t line) {
    Cell& cell = at(column_at(x), row_at(y));
    const bool is_taken = !cell.mark.empty() && cell.mark != key;
    cell.mark = is_taken ? "*" : key;
    cell.line = is_taken ? std::nullopt : std::optional(line);
  }

  std::string row_text(int row, const ReportOptions& options) const {
    std::string text;
    for (int column = 0; column < columns_; ++column) {
      const Cell& cell = cells_[row * columns_ + column];
      const std::string dots{'\xE2', static_cast<char>(0xA0 | cell.dots >> 6),
                             static_cast<char>(0x80 | (cell.dots & 63))};
      const std::string shown = !cell.mark.empty() ? cell.mark : cell.dots != 0 ? dots : cell.backdrop;
      text += cell.line ? in_line_colour(shown, *cell.line, options) : shown;
    }
    return text.erase(text.find_last_not_of(' ') + 1);
  }

 private:
  struct Cell {
    std::string mark;
    int dots = 0;
    const char* backdrop = " ";
    std::optional<std::size_t> line;
  };

  int dot_across(double x) const { return static_cast<int>(std::lround(x * (columns_ * kDotsAcross - 1))); }
  int dot_down(double y) const { return static_cast<int>(std::lround((1 - y) * (rows_ * kDotsDown - 1))); }
  Cell& at(int column, int row) { return cells_[row * columns_ + column]; }

  int columns_;
  int rows_;
  std::vector<Cell> cells_;
};

void draw_chart(const Chart& chart, DotCanvas& canvas) {
  const auto for_each_segment = [&](auto draw) {
    for (std::size_t line = 0; line < chart.lines.size(); ++line) {
      const auto& points = chart.lines[line].points;
      for (std::size_t i = 1; i < points.size(); ++i) draw(points[i - 1], points[i], line);
    }
  };
  const auto x = [&](const ChartPoint& point) { return chart.x.position(point.size); };
  const auto y = [&](const ChartPoint& point) { return chart.y.position(point.value.estimate); };
  const auto band = [&](const ChartPoint& point) {
    return Estimate{0, chart.y.position(point.value.low.value_or(point.value.estimate)),
                    chart.y.position(point.value.high.value_or(point.value.estimate))};
  };
  if (chart.kind == ChartValues::ratio) canvas.rule(chart.y.position(1));
  for_each_segment([&](const ChartPoint& from, const ChartPoint& to, std::size_t line) {
    canvas.shade(x(from), band(from), x(to), band(to), line);
  });
  for_each_segment([&](const ChartPoint& from, const ChartPoint& to, std::size_t line) {
    canvas.stroke(x(from), y(from), x(to), y(to), line);
  });
  for (std::size_t line = 0; line < chart.lines.size(); ++line) {
    const std::string& key = chart.lines[line].key;
    for (const ChartPoint& point : chart.lines[line].points)
      canvas.mark(x(point), y(point), key.empty() ? "●" : key, line);
  }
}

// The first and the last size are labelled, and the others where they fit.
std::string size_axis_text(const Chart& chart, const DotCanvas& canvas, int columns,
                           const ReportOptions& options) {
  std::vector<std::string> rule(columns, "─");
  std::string labels(columns, ' ');
  std::vector<ChartTick> ticks = chart.x_ticks;
  std::rotate(ticks.begin(), ticks.end() - 1, ticks.end());
  for (const ChartTick& tick : ticks) {
    const std::string label = printable(tick.label).substr(0, columns / 2 - 1);
    const int length = static_cast<int>(label.size());
    const int start = std::clamp(canvas.column_at(tick.position) - length / 2, 0, columns - length);
    const int from = std::max(start - 1, 0);
    if (!trim(std::string_view(labels).substr(from, start - from + length + 1)).empty()) continue;
    labels.replace(start, length, label);
    rule[canvas.column_at(tick.position)] = "┬";
  }
  return fmt::format("{}\n{:>{}}  {}\n",
                     styled(fmt::format("{:>{}}{}", "└", kValueMargin, join(rule, "")), "2", options),
                     abbreviate(printable(chart.parameter), kValueMargin - 3), kValueMargin - 2, labels);
}

}  // namespace

std::string chart_text(const Chart& chart, int rows, const ReportOptions& options) {
  const int columns = std::clamp(options.width - kValueMargin, 20, kWidestPlot);
  DotCanvas canvas(columns, rows);
  draw_chart(chart, canvas);
  std::vector<std::string> labels(rows);
  for (const ChartTick& tick : chart.y_ticks) labels[canvas.row_at(tick.position)] = tick.label;

  std::string text;
  for (int row = 0; row < rows; ++row) {
    const std::string margin = fmt::format("{:>{}} {}", abbreviate(labels[row], kValueMargin - 2),
                                           kValueMargin - 2, labels[row].empty() ? "│" : "┤");
    text += styled(margin, "2", options) + canvas.row_text(row, options) + "\n";
  }
  return text + size_axis_text(chart, canvas, columns, options);
}

std::string in_line_colour(std::string_view text, std::size_t line, const ReportOptions& options) {
  constexpr std::array<std::string_view, kMostChartLines> kColours{"36", "33", "35", "32",
                                                                   "94", "91", "96", "95"};
  return line < kColours.size() ? styled(text, kColours[line], options) : std::string(text);
}

std::string chart_sketch(const Chart& chart, std::size_t most) {
  constexpr std::array kBlocks{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const auto& points = chart.lines.at(0).points;
  const std::size_t count = std::min(points.size(), most);
  std::string sketch;
  for (std::size_t i = 0; i < count; ++i) {
    const ChartPoint& point = points[i * (points.size() - 1) / std::max<std::size_t>(count - 1, 1)];
    sketch += kBlocks[std::lround(chart.y.position(point.value.estimate) * (kBlocks.size() - 1))];
  }
  return sketch;
}

}  // namespace assay
