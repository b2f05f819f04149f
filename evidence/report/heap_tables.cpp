#include "evidence/report/heap_tables.hpp"

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/report/heap_cases.hpp"
#include "evidence/report/own_frames.hpp"

namespace assay {
namespace {

using Cells = std::vector<std::string>;

Cells with_figures(Cells cells, const HeapFigures& figures) {
  cells.push_back(format_count(figures.count));
  cells.push_back(figures.requested_bytes ? format_bytes(*figures.requested_bytes) : "");
  cells.push_back(format_bytes(figures.actual_bytes));
  return cells;
}

// From the responsible function outwards.
std::string stack_cell(const GrownStack& grown) {
  constexpr std::ptrdiff_t kMostFunctions = 4;
  const auto first = std::find(grown.stack.begin(), grown.stack.end(), grown.symbol);
  if (first == grown.stack.end()) return grown.symbol;
  return join({first, first + std::min(kMostFunctions, grown.stack.end() - first)}, kCalledFrom);
}

Table growth_table(std::string title, const std::optional<HeapGrowth>& growth) {
  const auto metric = growth ? heap_metric_named(growth->metric) : std::nullopt;
  if (!metric) return {};
  Table table{std::move(title),
              "Each row is one stack's part of " + growth->metric + ".",
              {{"Stack, innermost first", CellStyle::code, NameKind::function},
               {"Source", CellStyle::code},
               {"Baseline"},
               {"Now"}}};
  for (const GrownStack& stack : growth->stacks) {
    table.rows.push_back({stack_cell(stack), short_source(stack.source),
                          stack.baseline ? format_heap_value(*stack.baseline, metric->quantity) : "",
                          format_heap_value(stack.value, metric->quantity)});
  }
  return table;
}

Table views_table(const HeapSummary& heap) {
  Table table{heap.is_estimate ? "Heap, estimated from samples" : "Heap",
              "",
              {{"View", CellStyle::code},
               {"Holds", CellStyle::text},
               {"Per", CellStyle::text},
               {"Blocks"},
               {"Requested"},
               {"Actual"}}};
  for (const HeapViewKind kind : kHeapViewKinds) {
    const std::string name(name_of(kind));
    const HeapViewSummary& view = summary_of_view(heap.views, name);
    table.rows.push_back(
        with_figures({name, std::string(meaning_of(kind)), std::string(name_of(view.per))}, view));
  }
  return table;
}

Table sites_table(const HeapViewSummary& allocated) {
  Table table{"Who allocates",
              "Per " + std::string(name_of(allocated.per)) + ", with the library functions that each calls.",
              {{"Function", CellStyle::code, NameKind::function},
               {"Source", CellStyle::code},
               {"Blocks"},
               {"Requested"},
               {"Actual"}}};
  for (const HeapSite& site : allocated.sites)
    table.rows.push_back(with_figures({site.symbol, short_source(site.source)}, site));
  return table;
}

Table regions_table(const HeapSummary& heap) {
  Table table{
      "Heap regions",
      heap.timed_calls ? "Per entry, but for the peak." : "Per repetition.",
      {{"Region", CellStyle::code}, {"Entries"}, {"Blocks"}, {"Requested"}, {"Actual"}, {"Peak"}, {"Added"}}};
  for (const HeapRegionSummary& region : heap.regions) {
    Cells cells =
        with_figures({region.name, format_count(region.entries)}, summary_of_view(region.views, "alloc"));
    for (const char* view : {"peak", "added"})
      cells.push_back(format_bytes(summary_of_view(region.views, view).actual_bytes));
    table.rows.push_back(std::move(cells));
  }
  return table;
}

}  // namespace

std::vector<Table> heap_tables(HeapSummary heap) {
  hide_assay_frames(heap);
  std::vector<Table> tables{growth_table("Heap stacks that grew", heap.grew),
                            growth_table("Heap stacks behind the exceeded budget", heap.over_budget),
                            views_table(heap), sites_table(summary_of_view(heap.views, "alloc")),
                            regions_table(heap)};
  std::erase_if(tables, [](const Table& table) { return table.rows.empty(); });
  return tables;
}

}  // namespace assay
