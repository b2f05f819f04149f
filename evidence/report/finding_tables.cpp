#include <fmt/format.h>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/observation/metric.hpp"
#include "evidence/report/case_view.hpp"
#include "evidence/report/causal_tables.hpp"
#include "evidence/report/change_text.hpp"
#include "evidence/report/heap_tables.hpp"
#include "evidence/report/own_frames.hpp"
#include "evidence/report/tables.hpp"
#include "evidence/report/timeline_sections.hpp"
#include "evidence/report/wording.hpp"

namespace assay {
namespace {

constexpr std::size_t kWidestNameInNotes = 40;

Table replay_table(const Record& record) {
  Table table{"How the replay's circumstances differ",
              "",
              {{"Fact", CellStyle::code}, {"Original", CellStyle::code}, {"Replay", CellStyle::code}}};
  if (!record.replay) return table;
  for (const auto& row : record.replay->differences) {
    table.rows.push_back({row.fact, row.original.value_or(""), row.replayed.value_or("")});
  }
  return table;
}

Table replayed_hotspots_table(const Record& record) {
  Table table{"The hotspots, then and now",
              "Each function's own share of the samples.",
              {{"Function", CellStyle::code, NameKind::function},
               {"Original"},
               {"Replay"},
               {"Outcome", CellStyle::text}}};
  if (!record.replay || !record.replay->hotspots) return table;
  for (const auto& row : *record.replay->hotspots) {
    table.rows.push_back({row.function, fmt::format("{:.1f}%", row.original_percent.estimate),
                          fmt::format("{:.1f}%", row.replayed_percent.estimate),
                          replace_all(name_of(row.outcome), "_", " ")});
  }
  return table;
}

Table budgets_table(const Record& record) {
  Table table{"Budgets",
              record.comparison ? "From the candidate's solo runs." : "",
              {{"Budget", CellStyle::code}, {"Measured"}, {"Interval"}, {"Verdict", CellStyle::text}}};
  for (const auto& budget : record.budgets) {
    table.rows.push_back({budget.budget,
                          budget.value ? format_value(budget.value->estimate, budget.unit) : "",
                          budget.value ? format_interval(*budget.value, budget.unit) : "",
                          std::string(name_of(budget.assessment))});
  }
  return table;
}

Table time_moved_table(const Record& record, std::size_t most_functions) {
  Table table{"Where the time moved",
              "",
              {{"Function", CellStyle::code, NameKind::function},
               {"Source", CellStyle::code},
               {"Baseline"},
               {"Candidate"},
               {"Change"},
               {"Interval"},
               {"Notes", CellStyle::text}}};
  const auto change = shown_change(record, most_functions, MovesShown::largest);
  if (!change) return table;
  table.note =
      fmt::format("Each function's own {} per call, with {:g}% intervals. The rows add up to {}.{} {}",
                  change->basis.empty() ? "time" : change->basis, record.change_attribution->level * 100,
                  signed_ns(change->change_ns()), change->has_culprit ? "" : " No function stands out.",
                  change->sampling);
  const auto time = [](std::optional<double> ns) { return ns ? format_ns(*ns) : ""; };
  const auto shorten = [](const std::string& name) { return short_name(name, kWidestNameInNotes); };
  for (const MoveRow& row : change->rows) {
    const Estimate& move = row.change_ns;
    const FunctionChange* function = row.function;
    table.rows.push_back({row.name, function != nullptr ? short_source(function->source) : "",
                          time(row.baseline_ns), time(row.candidate_ns), signed_ns(move.estimate),
                          move.is_bounded() ? signed_ns(*move.low) + " to " + signed_ns(*move.high) : "",
                          function != nullptr ? change_notes(*function, shorten) : ""});
  }
  return table;
}

Table hotspots_table(const Record& record) {
  Table table{"Where the time goes",
              "",
              {{"Function", CellStyle::code, NameKind::function},
               {"Source", CellStyle::code},
               {"Self"},
               {"Interval"},
               {"With callees"}}};
  if (!record.sampled_cpu_attribution || !record.profiler || record.change_attribution) return table;
  if (record.profiler->basis == ProfileBasis::event) table.title = "Where the events happen";
  table.note = fmt::format("{} The {:g}% intervals cover statistical error only.", profile_basis(record),
                           record.profiler->intervals.level * 100);
  for (const auto& row : shown_hotspots(*record.sampled_cpu_attribution, SIZE_MAX)) {
    const Estimate& self = row.self_share_percent;
    table.rows.push_back({row.symbol, short_source(row.source), fmt::format("{:.1f}%", self.estimate),
                          self.is_bounded() ? fmt::format("{:.1f}% to {:.1f}%", *self.low, *self.high) : "",
                          fmt::format("{:.1f}%", row.share_percent)});
  }
  return table;
}

using ArmFigures = std::vector<std::pair<std::string, std::string>>;

ArmFigures figures_of(const ArmSummary& arm) {
  ArmFigures figures;
  const auto add = [&](const char* name, std::optional<double> value, double scale, auto format) {
    if (value) figures.emplace_back(name, format(*value * scale));
  };
  if (const auto& calls = arm.per_call) {
    figures = {{"Median call", format_ns(calls->median_ns)},
               {"Mean call", format_ns(calls->mean_ns)},
               {"99th percentile", format_ns(calls->p99_ns)},
               {"Range", format_ns(calls->min_ns) + " to " + format_ns(calls->max_ns)},
               {"Calls", format_count(calls->n)}};
  }
  add("Processes", arm.processes, 1, format_count);
  add("Wall time of a process", arm.wall_ms, 1e6, format_ns);
  add("CPU time of a process", arm.cpu_ms, 1e6, format_ns);
  add("Untimed set-up", arm.setup_ms, 1e6, format_ns);
  add("Peak memory", arm.peak_rss_bytes, 1, format_bytes);
  for (const auto& [name, value] : arm.values) figures.emplace_back(name, format_count(value));
  if (arm.label) figures.emplace_back("Label", *arm.label);
  return figures;
}

}  // namespace

std::vector<std::string> shown_cells(const Table& table, std::size_t column, std::size_t width) {
  std::vector<std::string> cells;
  cells.reserve(table.rows.size());
  for (const auto& row : table.rows) cells.push_back(row[column]);
  const auto kind = table.columns[column].names;
  return kind ? short_names(cells, width, *kind) : cells;
}

std::string short_source(const std::optional<std::string>& source) {
  return source ? source->substr(source->rfind('/') + 1) : "";
}

std::string arm_label(const Record& record, Arm arm) {
  if (record.comparison) return arm == Arm::reference ? "baseline" : "candidate";
  return arm == Arm::reference ? "unprofiled" : "profiled";
}

std::vector<Table> finding_tables(const Record& record, std::size_t most_moves) {
  // A new kind of finding is one more entry. Each is without rows if the record has none of its kind.
  std::vector<Table> tables{replayed_hotspots_table(record),
                            replay_table(record),
                            budgets_table(record),
                            time_moved_table(record, most_moves),
                            hotspots_table(record),
                            phases_table(record),
                            zones_table(record),
                            marks_table(record),
                            event_runs_table(record)};
  std::erase_if(tables, [](const Table& table) { return table.rows.empty(); });
  if (record.causal) {
    for (Table& table : causal_tables(*record.causal)) tables.push_back(std::move(table));
  }
  if (record.heap) {
    for (Table& table : heap_tables(*record.heap)) tables.push_back(std::move(table));
  }
  return tables;
}

Table arms_table(const Record& record) {
  Table table{"Each arm by itself",
              fmt::format("{} Figures of a process are medians.",
                          record.comparison ? arms_apart_note(record) : "From processes that ran alone."),
              {{"", CellStyle::text}}};
  if (record.experiment() == nullptr) return table;
  std::map<std::string, std::size_t> row_of;
  for (const Arm arm : kArms) {
    const auto& summary =
        arm == Arm::reference ? record.experiment()->reference : record.experiment()->subject;
    if (!summary) continue;
    table.columns.push_back({arm_label(record, arm)});
    for (const auto& [name, value] : figures_of(*summary)) {
      const auto [row, is_new] = row_of.emplace(name, table.rows.size());
      if (is_new) table.rows.push_back({name});
      table.rows[row->second].resize(table.columns.size());
      table.rows[row->second].back() = value;
    }
  }
  for (auto& row : table.rows) row.resize(table.columns.size());
  return table;
}

}  // namespace assay
