#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/report/markdown_text.hpp"
#include "evidence/report/ranking_reports.hpp"
#include "evidence/report/ranking_text.hpp"
#include "evidence/report/sweep_view.hpp"

namespace assay {
namespace {

std::string rows_left_out(std::size_t all, std::size_t shown) {
  if (shown >= all) return "";
  return fmt::format("{} more did not fit; the HTML report has them.\n\n", all - shown);
}

std::string places_markdown(const Ranking& ranking, std::size_t extent) {
  Table table{.columns = {{"Row"},
                          {"Alternative", CellStyle::code},
                          {ranking.metric},
                          {"Against the best"},
                          {"Interval"},
                          {"Ties", CellStyle::text}}};
  for (const RankingRow& row : ranking.ranking) {
    table.rows.push_back({std::to_string(table.rows.size() + 1), row.name,
                          format_value(row.value.estimate, ranking.unit), ranking_ratio(ranking, row),
                          ranking_interval(ranking, row), ranking_ties(row)});
  }
  if (table.rows.empty()) return "";
  if (std::ranges::all_of(table.rows, [](const auto& row) { return row.back().empty(); }))
    table.columns.pop_back();
  return table_markdown(table, 0, extent) + rows_left_out(table.rows.size(), extent) + ranking_note(ranking) +
         "\n\n";
}

std::string sweep_markdown(const SweepView& view, std::size_t extent) {
  std::string text = "#### " + view.title() + "\n\n";
  const auto findings = view.findings();
  for (std::size_t i = 0; i < std::min(findings.size(), extent); ++i) text += findings[i] + "\n\n";
  const auto curves = view.curves();
  for (std::size_t i = 0; i < std::min(curves.size(), std::max(extent, kMostChartLines)); ++i) {
    const auto& [key, name, finding] = curves[i];
    text += fmt::format("- {}{}{}\n", key.empty() ? "" : "**" + key + "** ", short_code(name),
                        finding.empty() ? "" : ": " + finding);
  }
  const Table table = view.table();
  return text + "\n" + table_markdown(table, 0, extent) + rows_left_out(table.rows.size(), extent) +
         (table.note.empty() ? "" : table.note + "\n\n");
}

std::string list_markdown(std::string_view title, const std::vector<std::string>& items, std::size_t extent) {
  if (items.empty()) return "";
  std::string text = fmt::format("#### {}\n\n", title);
  for (std::size_t i = 0; i < std::min(items.size(), extent); ++i) text += "- " + items[i] + "\n";
  return text + (items.size() > extent ? fmt::format("- and {} more\n\n", items.size() - extent) : "\n");
}

std::string missing_markdown(const Ranking& ranking, std::size_t extent) {
  std::vector<std::string> items;
  for (const FailedAlternative& each : ranking.failed) {
    const auto lines = split_lines(trim(each.failure.stderr_tail));
    items.push_back(fmt::format("{} failed: {}{}", short_code(each.name), short_prose(each.failure.message),
                                lines.empty() ? "" : " " + short_code(lines.back())));
  }
  for (const std::string& name : ranking.unmeasured) items.push_back(short_code(name) + " was not measured.");
  return list_markdown("Not ranked", items, extent);
}

std::string ranking_limitations_markdown(const Ranking& ranking, std::size_t extent) {
  std::vector<std::string> items;
  for (const RankingLimitation& each : ranking.limitations) {
    const std::string source = ranking_limitation_source(ranking, each);
    items.push_back(fmt::format("{}{}: {} {}", short_code(each.code),
                                source.empty() ? "" : " (" + short_code(source) + ")", short_prose(each.text),
                                short_prose(each.remedy)));
  }
  return list_markdown("Limitations of the ranking", items, extent);
}

}  // namespace

std::string ranking_note(const Ranking& ranking) {
  return fmt::format(
      "{} is better. The figures are paired, and all intervals hold together with {:.4g}% confidence. Rows "
      "that "
      "cannot be told apart are tied.",
      ranking.higher_is_better ? "Higher" : "Lower", ranking.level * 100);
}

std::string ranking_markdown(const Ranking& ranking, std::size_t extent) {
  std::string text = "### " + short_prose(ranking_heading(ranking)) + "\n\n";
  const std::string places = places_markdown(ranking, extent);
  if (ranking.sweeps) {
    const std::size_t shown = std::min(ranking.sweeps->size(), extent);
    for (std::size_t i = 0; i < shown; ++i)
      text += sweep_markdown(SweepView((*ranking.sweeps)[i], ranking.unit, short_code), extent);
    text += rows_left_out(ranking.sweeps->size(), shown);
    text += "<details><summary>All alternatives, best first</summary>\n\n" + places + "</details>\n\n";
  } else {
    text += places;
  }
  return text + missing_markdown(ranking, extent) + ranking_limitations_markdown(ranking, extent);
}

}  // namespace assay
