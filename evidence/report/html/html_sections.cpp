#include "evidence/report/html/html_sections.hpp"

#include <fmt/format.h>

#include <cmath>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/gate/assessment.hpp"
#include "evidence/report/overview.hpp"
#include "evidence/report/wording.hpp"

namespace assay {
namespace {

json::Object table_members(const Table& table) {
  constexpr std::size_t kMostRows = 50;
  constexpr std::array kStyles{"text", "code", "number"};
  json::Array columns;
  for (const auto& column : table.columns) {
    columns.emplace_back(
        json::Object{{"title", column.title}, {"style", kStyles[static_cast<std::size_t>(column.style)]}});
  }
  json::Array rows;
  for (const auto& row : table.rows) {
    if (rows.size() < kMostRows) rows.emplace_back(json::Array(row.begin(), row.end()));
  }
  return {{"columns", std::move(columns)}, {"rows", std::move(rows)}};
}

json::Array key_figures(const Record& record) {
  json::Array figures;
  const auto add = [&](const char* label, const std::string& value, const std::string& note) {
    if (!value.empty())
      figures.emplace_back(json::Object{{"label", label}, {"value", value}, {"note", note}});
  };
  const CaseView cells = view_of(record);
  const Experiment* experiment = record.experiment();
  if (experiment == nullptr || record.failure) return figures;
  if (record.comparison) {
    add("Change", cells.change, cells.interval);
    if (const std::string factor = speed_factor_text(record); !factor.empty())
      add("Gain", factor.substr(0, factor.find(' ')) + "×", factor.substr(factor.find(' ') + 1));
    add("Baseline", cells.baseline, experiment->metric);
    add("Candidate", cells.value, experiment->metric);
  } else {
    const bool timed = record.main_arm() && record.main_arm()->per_call;
    add("Median call", cells.value, timed ? "of " + counted(record.main_arm()->per_call->n, "call") : "");
    if (timed) add("99th percentile", format_ns(record.main_arm()->per_call->p99_ns), "unprofiled");
    add("Profiling cost", cells.change, cells.interval);
  }
  if (experiment->pairs > 0) {
    add("Pairs", std::to_string(experiment->pairs),
        fmt::format("{}, {}", name_of(experiment->pairing), format_ns(experiment->duration_s * 1e9)));
  }
  return figures;
}

void add_summary(CasePage& page) {
  const Record& record = page.evidence.record;
  page.add(
      "summary", "", "",
      {{"conclusion", shown_conclusion(record)},
       {"figures", key_figures(record)},
       {"gate", gate_position(record)},
       {"verdict", std::string(name_of(record.comparison ? record.comparison->assessment : record.verdict))},
       {"errorOutput", record.failure ? record.failure->stderr_tail : ""}});
}

void add_findings(CasePage& page) {
  for (const Table& table : finding_tables(page.evidence.record)) page.add(table);
}

void add_limitation_list(CasePage& page) {
  json::Array rows;
  for (const auto& limitation : shown_limitations(page.evidence)) {
    rows.emplace_back(
        json::Object{{"code", limitation.code}, {"text", limitation.text}, {"remedy", limitation.remedy}});
  }
  if (!rows.empty())
    page.add("limitations", "Limitations", "What this evidence does not show, and what would help.",
             {{"rows", std::move(rows)}});
}

void add_provenance(CasePage& page) {
  std::vector<Table> tables = provenance_tables(page.evidence.record);
  if (Table arms = arms_table(page.evidence.record); !arms.rows.empty())
    tables.insert(tables.begin(), std::move(arms));
  for (const Table& table : tables) {
    page.add(table);
    page.sections.back().emplace_back("half", true);
  }
}

// A new kind of section is one more entry.
constexpr std::array kSectionWriters{
    add_summary, add_causal_curves,    add_findings,          add_source_lines,    add_timeline_lanes,
    add_plots,   add_cpu_flame_graphs, add_heap_flame_graphs, add_limitation_list, add_provenance};

}  // namespace

void CasePage::add(std::string view, std::string title, std::string note, json::Object members) {
  members.emplace_back("view", std::move(view));
  members.emplace_back("title", std::move(title));
  members.emplace_back("note", std::move(note));
  sections.push_back(std::move(members));
}

void CasePage::add(const Table& table) { add("table", table.title, table.note, table_members(table)); }

void fill_case_page(CasePage& page) {
  for (const auto add_sections : kSectionWriters) add_sections(page);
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
