#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/report/html/chart_html.hpp"
#include "evidence/report/html/html_page.hpp"
#include "evidence/report/html/study_html.hpp"
#include "evidence/report/ranking_reports.hpp"
#include "evidence/report/ranking_text.hpp"
#include "evidence/report/sweep_view.hpp"

namespace assay {
namespace {

std::string card_html(std::string_view kind, std::string_view title, std::string_view note,
                      std::string_view content) {
  if (content.empty()) return "";
  return fmt::format(R"(<section class="card {}"><h3>{}</h3>{}{}</section>)", kind, html_text(title),
                     note.empty() ? "" : "<p class=\"note\">" + html_text(note) + "</p>", content);
}

ChartAxis axis_of_ratios(const Ranking& ranking) {
  double low = ranking.ranking[0].ratio.estimate;
  double high = low;
  for (const RankingRow& row : ranking.ranking) {
    low = std::min(low, row.ratio.low.value_or(row.ratio.estimate));
    high = std::max(high, row.ratio.high.value_or(row.ratio.estimate));
  }
  return {low, high, ranking.scale == Scale::ratio && low > 0};
}

// The first row is what the others are measured against, so it has no interval to draw.
std::string ratio_track_html(const Ranking& ranking, const RankingRow& row, const ChartAxis& axis) {
  const auto at = [&](double value) { return 2 + 96 * axis.position(value); };
  const double from = row.ratio.low ? at(*row.ratio.low) : 0;
  const double to = row.ratio.high ? at(*row.ratio.high) : 100;
  const std::string span = fmt::format(R"(<span class="span{}" style="left:{:.2f}%;width:{:.2f}%"></span>)",
                                       row.ratio.is_bounded() ? "" : " unbounded", from, to - from);
  return fmt::format(
      R"(<div class="track"><span class="zero" style="left:{:.2f}%"></span>{}<span class="dot" )"
      R"(style="left:{:.2f}%"></span></div>)",
      at(ranking.ranking[0].ratio.estimate), &row == ranking.ranking.data() ? "" : span,
      at(row.ratio.estimate));
}

std::string places_html(const Ranking& ranking) {
  if (ranking.ranking.empty()) return "";
  const ChartAxis axis = axis_of_ratios(ranking);
  std::string html = fmt::format(
      R"(<div class="scroll"><table><thead><tr><th></th><th>Alternative</th><th class="number">{}</th>)"
      R"(<th class="number">Against the best</th><th class="plot"></th></tr></thead><tbody>)",
      html_text(abbreviate(ranking.metric, 30)));
  for (std::size_t i = 0; i < ranking.ranking.size(); ++i) {
    const RankingRow& row = ranking.ranking[i];
    html += fmt::format(
        R"(<tr class="{}"><td class="number">{}</td><td><code>{}</code><small>{}</small></td>)"
        R"(<td class="number">{}</td><td class="number">{}<small>{}</small></td><td class="plot">{}</td></tr>)",
        row.place == 1 && row.has_interval ? "pass" : "measured", i + 1, html_text(abbreviate(row.name, 300)),
        html_text(ranking_ties(row)), html_text(format_value(row.value.estimate, ranking.unit)),
        html_text(ranking_ratio(ranking, row)), html_text(ranking_interval(ranking, row)),
        ratio_track_html(ranking, row, axis));
  }
  return html + "</tbody></table></div>";
}

std::string sizes_table_html(const Table& table) {
  const auto cell = [&](std::string_view tag, std::size_t column, const std::string& text) {
    return fmt::format(R"(<{0} class="{1}">{2}</{0}>)", tag,
                       table.columns[column].style == CellStyle::number ? "number" : "leaders",
                       html_text(text));
  };
  std::string html = R"(<div class="scroll"><table><thead><tr>)";
  for (std::size_t i = 0; i < table.columns.size(); ++i) html += cell("th", i, table.columns[i].title);
  html += "</tr></thead><tbody>";
  for (const auto& row : table.rows) {
    html += "<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) html += cell("td", i, row[i]);
    html += "</tr>";
  }
  return html + "</tbody></table></div><p class=\"note\">" + html_text(table.note) + "</p>";
}

std::string sweep_html(const Sweep& sweep, Unit unit) {
  const SweepView view(sweep, unit);
  std::string html;
  for (const std::string& sentence : view.findings())
    html += "<p class=\"finding\">" + html_text(sentence) + "</p>";
  const auto relative = view.relative_chart();
  html += fmt::format(R"(<div class="charts">{}{}</div><ul class="lines">)", chart_html(view.values_chart()),
                      relative ? chart_html(*relative) : "");
  const auto curves = view.curves();
  for (std::size_t i = 0; i < curves.size(); ++i) {
    html +=
        fmt::format("<li>{}<div><code>{}</code><small>{}</small></div></li>", line_key_html(curves[i].key, i),
                    html_text(abbreviate(curves[i].name, 300)), html_text(curves[i].finding));
  }
  return card_html("sweep", view.title(), "", html + "</ul>" + sizes_table_html(view.table()));
}

std::string missing_html(const Ranking& ranking) {
  std::string html;
  for (const FailedAlternative& each : ranking.failed) {
    const std::string_view tail = trim(each.failure.stderr_tail);
    std::vector<std::string> lines = split_lines(tail);
    for (std::string& line : lines) line = html_text(replace_all(line, "\t", "  "));
    html += fmt::format("<p><code>{}</code> failed: {}</p>{}", html_text(each.name),
                        html_text(each.failure.message),
                        tail.empty() ? "" : "<pre>" + join(lines, "\n") + "</pre>");
  }
  for (const std::string& name : ranking.unmeasured)
    html += "<p><code>" + html_text(name) + "</code> was not measured.</p>";
  return html;
}

std::string ranking_limitations_html(const Ranking& ranking) {
  std::string html;
  for (const RankingLimitation& each : ranking.limitations) {
    const std::string source = ranking_limitation_source(ranking, each);
    html +=
        fmt::format(R"(<div class="limitation"><code>{}</code><p>{}</p><p class="note">{}</p></div>)",
                    html_text(each.code), html_text(each.text + (source.empty() ? "" : " (" + source + ")")),
                    html_text(each.remedy));
  }
  return html;
}

}  // namespace

std::string ranking_html(const Ranking& ranking) {
  std::string cards;
  if (ranking.sweeps) {
    for (const Sweep& sweep : *ranking.sweeps) cards += sweep_html(sweep, ranking.unit);
  }
  cards += card_html("places", "Best first", ranking_note(ranking), places_html(ranking));
  cards += card_html("missing", "Not ranked", "", missing_html(ranking));
  cards += card_html("", "Limitations", "What this evidence does not show, and what would help.",
                     ranking_limitations_html(ranking));
  return fmt::format(R"(<article class="ranking"><h2 class="case-title {0}"><span>{1}</span>)"
                     R"(<span class="badge">{0}</span></h2><div class="sections">{2}</div></article>)"
                     "\n",
                     name_of(ranking.verdict), html_text(ranking_heading(ranking)), cards);
}

}  // namespace assay
