#include "evidence/report/html/html_sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/gate/assessment.hpp"
#include "evidence/record/conclusion.hpp"
#include "evidence/report/html/html_page.hpp"
#include "evidence/report/next_step.hpp"
#include "evidence/report/overview.hpp"
#include "evidence/report/wording.hpp"

namespace assay {
namespace {

// Rows beyond the first few are folded away, unless so few would be.
json::Object table_members(const Table& table, NameList& names) {
  constexpr std::size_t kMostRows = 50;
  constexpr std::size_t kRowsAtFirst = 8;
  constexpr std::size_t kMostUnfoldedRows = 12;
  constexpr std::array kStyles{"text", "code", "number"};
  Table shown = table;
  shown.rows.resize(std::min(shown.rows.size(), kMostRows));
  json::Array columns;
  json::Array rows(shown.rows.size(), json::Array());
  for (std::size_t at = 0; at < shown.columns.size(); ++at) {
    const Column& column = shown.columns[at];
    columns.emplace_back(json::Object{
        {"title", column.title},
        {"style", column.names ? "code name" : kStyles[static_cast<std::size_t>(column.style)]}});
    const std::vector<std::string> cells = shown_cells(shown, at, kShownNameWidth);
    for (std::size_t row = 0; row < cells.size(); ++row)
      rows[row].as_array().push_back(names.name(cells[row], shown.rows[row][at]));
  }
  json::Object members{{"columns", std::move(columns)}, {"rows", std::move(rows)}};
  if (shown.rows.size() > kMostUnfoldedRows)
    members.emplace_back("shown", static_cast<std::int64_t>(kRowsAtFirst));
  return members;
}

json::Array key_figures(const Record& record, const CaseView& view) {
  json::Array figures;
  const auto add = [&](const char* label, const std::string& value, const std::string& note) {
    if (!value.empty())
      figures.emplace_back(json::Object{{"label", label}, {"value", value}, {"note", note}});
  };
  const Experiment* experiment = record.experiment();
  if (experiment == nullptr || record.failure) return figures;
  if (record.comparison) {
    add("Change", view.change, view.interval);
    if (const std::string factor = speed_factor_text(record); !factor.empty())
      add("Gain", factor.substr(0, factor.find(' ')) + "×", factor.substr(factor.find(' ') + 1));
    add("Baseline", view.baseline, experiment->metric);
    add("Candidate", view.value, experiment->metric);
  } else {
    const bool timed = record.main_arm() && record.main_arm()->per_call;
    add("Median call", view.value, timed ? "of " + counted(record.main_arm()->per_call->n, "call") : "");
    if (timed) add("99th percentile", format_ns(record.main_arm()->per_call->p99_ns), "unprofiled");
    add("Profiling cost", view.change, view.interval);
  }
  if (experiment->pairs > 0) {
    add("Pairs", std::to_string(experiment->pairs),
        fmt::format("{}, {}", name_of(experiment->pairing), format_ns(experiment->duration_s * 1e9)));
  }
  return figures;
}

void add_summary(CasePage& page) {
  const Record& record = page.evidence.record;
  std::string detail = record.failure ? record.failure->message : "";
  if (record.replay && !record.failure) detail = conclude_replay(record, report_wording());
  page.add(
      "summary", "", "",
      {{"finding", page.heads_report ? "" : as_heading(case_headline(record)) + "."},
       {"detail", std::move(detail)},
       {"figures", key_figures(record, page.view)},
       {"basis", page.view.basis},
       {"gate", gate_position(record)},
       {"verdict", std::string(name_of(record.comparison ? record.comparison->assessment : record.verdict))},
       {"errorOutput", record.failure ? record.failure->stderr_tail : ""}});
}

void add_tables_of_findings(CasePage& page) {
  constexpr std::size_t kMostMoves = 6;  // with the rows that sum up the rest, none is folded away
  for (const Table& table : finding_tables(page.evidence.record, kMostMoves)) page.add(table);
}

void add_next_step(CasePage& page) {
  const Record& record = page.evidence.record;
  if (!needs_next_step(record)) return;
  json::Object members;
  if (const auto line = line_to_look_at(record)) {
    members.emplace_back("line", json::Object{{"place", fmt::format("{}:{}", line->file, line->line)},
                                              {"function", page.names.function(line->symbol)},
                                              {"edited", line->edited}});
  }
  if (const auto command = command_to_measure_alone(record)) members.emplace_back("command", *command);
  if (!members.empty()) page.add("next", "Next step", "", std::move(members));
}

void add_limitation_list(CasePage& page) {
  const auto rows_of = [](const Limitations& limitations) {
    json::Array rows;
    for (const Limitation& each : limitations) rows.emplace_back(limitation_members(each));
    return rows;
  };
  const CaseView& view = page.view;
  if (view.bearing.empty() && view.other_limitations.empty()) return;
  page.add("limitations", view.bearing.empty() ? "" : "Limitations", "",
           {{"bearing", rows_of(view.bearing)}, {"others", rows_of(view.other_limitations)}});
}

// A new kind of section is one more entry.
constexpr std::array kSectionWriters{
    add_summary,      add_causal_curves,  add_tables_of_findings, add_next_step,         add_limitation_list,
    add_source_lines, add_timeline_lanes, add_cpu_flame_graphs,   add_heap_flame_graphs, add_plots};

}  // namespace

void CasePage::add(std::string its_view, std::string title, std::string note, json::Object members) {
  members.emplace_back("view", std::move(its_view));
  if (!title.empty()) members.emplace_back("title", std::move(title));
  if (!note.empty()) members.emplace_back("note", std::move(note));
  sections.push_back(std::move(members));
}

void CasePage::add(const Table& table) { add("table", table.title, table.note, table_members(table, names)); }

void add_findings_to(CasePage& page) {
  for (const auto add_sections : kSectionWriters) add_sections(page);
}

void add_provenance_to(CasePage& page) {
  const Record& record = page.evidence.record;
  page.add("conclusion", "The record's conclusion", "", {{"text", shown_conclusion(record)}});
  std::vector<Table> tables = provenance_tables(record);
  if (Table arms = arms_table(record); !arms.rows.empty()) tables.insert(tables.begin(), std::move(arms));
  for (const Table& table : tables) {
    page.add(table);
    page.sections.back().emplace_back("half", true);
  }
}

json::Object limitation_members(const Limitation& limitation) {
  return {{"code", limitation.code}, {"text", limitation.text}, {"remedy", limitation.remedy}};
}

double plotted(double value) { return parse_number(fmt::format("{:.5g}", value)).value_or(0); }

json::Value gate_position(const Record& record) {
  if (!record.comparison || !record.comparison->ratio || record.failure) return {};
  if (record.comparison->ratio->scale != Scale::ratio) return {};
  const Worsening worsening = worsening_of(*record.comparison);
  const auto percent = [](double ratio) { return plotted((ratio - 1) * 100); };
  json::Object position{{"estimate", percent(worsening.value.estimate)},
                        {"tolerance", percent(worsening.limit)}};
  if (worsening.value.low) position.emplace_back("low", percent(*worsening.value.low));
  if (worsening.value.high) position.emplace_back("high", percent(*worsening.value.high));
  return position;
}

}  // namespace assay
