#include "evidence/report/html/chart_html.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evidence/base/text.hpp"
#include "evidence/report/html/html_page.hpp"

namespace assay {
namespace {

// The least that chart.css leaves for the plot, on a phone and elsewhere, in characters of a label.
constexpr double kNarrowPlot = 30;
constexpr double kWidePlot = 58;

std::string corner(const Chart& chart, double size, double value) {
  return fmt::format("{:.2f},{:.2f} ", 100 * chart.x.position(size), 100 - 100 * chart.y.position(value));
}

std::string polyline_html(const Chart& chart, std::string_view classes,
                          const std::vector<ChartPoint>& points) {
  std::string corners;
  for (const ChartPoint& point : points) corners += corner(chart, point.size, point.value.estimate);
  return fmt::format(R"(<polyline class="{}" points="{}"/>)", classes, corners);
}

// A point without bounds pinches the band.
std::string band_html(const Chart& chart, std::size_t line) {
  std::string upper;
  std::string lower;
  for (const auto& [at, size, value] : chart.lines[line].points) {
    upper += corner(chart, size, value.high.value_or(value.estimate));
    lower.insert(0, corner(chart, size, value.low.value_or(value.estimate)));
  }
  return fmt::format(R"(<polygon class="bounds line-{}" points="{}{}"/>)", line, upper, lower);
}

std::string drawing_html(const Chart& chart) {
  std::string html = R"(<svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">)";
  for (const ChartTick& tick : chart.y_ticks)
    html += fmt::format(R"(<path class="grid" d="M0 {:.2f}h100"/>)", 100 - 100 * tick.position);
  for (const double size : chart.marked_sizes)
    html += fmt::format(R"(<path class="crossing" d="M{:.2f} 0v100"/>)", 100 * chart.x.position(size));
  if (!chart.guide.empty()) html += polyline_html(chart, "guide", chart.guide);
  for (std::size_t line = 0; line < chart.lines.size(); ++line) html += band_html(chart, line);
  for (std::size_t line = 0; line < chart.lines.size(); ++line)
    html += polyline_html(chart, fmt::format("curve line-{}", line), chart.lines[line].points);
  return html + "</svg>";
}

// Those that fit only a wide plot are marked so.
std::string size_labels_html(const Chart& chart) {
  std::vector<ChartTick> waiting = chart.x_ticks;
  std::rotate(waiting.begin(), waiting.end() - 1, waiting.end());
  std::vector<ChartTick> placed;
  std::string html;
  for (const double room : {kNarrowPlot, kWidePlot}) {
    for (const ChartTick& tick : waiting) {
      const auto collides = [&](const ChartTick& other) {
        return std::abs(other.position - tick.position) * room <
               static_cast<double>(other.label.size() + tick.label.size()) / 2 + 1;
      };
      if (std::ranges::any_of(placed, collides)) continue;
      placed.push_back(tick);
      html += fmt::format(R"(<span class="size{}" style="left:{:.2f}%">{}</span>)",
                          room == kWidePlot ? " wide" : "", 100 * tick.position,
                          html_text(abbreviate(tick.label, 14)));
    }
  }
  return html;
}

// A line's last point bears its key, for readers who cannot tell the colours apart.
std::string dots_html(const Chart& chart, std::size_t line) {
  const auto& [key, points] = chart.lines[line];
  std::string html;
  for (const ChartPoint& point : points) {
    const bool has_key = &point == &points.back() && !key.empty();
    const std::string tip = fmt::format("{}{}={}: {}", key.empty() ? "" : key + " at ", chart.parameter,
                                        point.at, chart.reading(point.value));
    html += fmt::format(R"(<i class="{} line-{}" style="left:{:.2f}%;bottom:{:.2f}%" title="{}">{}</i>)",
                        has_key ? "line-key" : "spot", line, 100 * chart.x.position(point.size),
                        100 * chart.y.position(point.value.estimate), html_text(tip), has_key ? key : "");
  }
  return html;
}

}  // namespace

std::string chart_html(const Chart& chart) {
  std::string area = drawing_html(chart) + size_labels_html(chart);
  for (const ChartTick& tick : chart.y_ticks) {
    area += fmt::format(R"(<span class="level" style="bottom:{:.2f}%">{}</span>)", 100 * tick.position,
                        html_text(tick.label));
  }
  for (std::size_t line = 0; line < chart.lines.size(); ++line) area += dots_html(chart, line);
  const bool says_log = chart.y.is_logarithmic() && chart.kind != ChartValues::ratio;
  return fmt::format(
      R"(<figure class="chart"><figcaption>{}{}</figcaption><div class="area">{}</div><p>{}{}</p></figure>)",
      html_text(chart.title), says_log ? " (logarithmic)" : "", area,
      html_text(abbreviate(chart.parameter, 60)), chart.x.is_logarithmic() ? " (logarithmic)" : "");
}

std::string line_key_html(std::string_view key, std::size_t line) {
  return key.empty() ? "" : fmt::format(R"(<i class="line-key line-{}">{}</i>)", line, html_text(key));
}

}  // namespace assay
