#include "evidence/report/heap_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/record/profile_conclusions.hpp"
#include "evidence/report/heap_cases.hpp"
#include "evidence/report/names.hpp"
#include "evidence/report/own_frames.hpp"
#include "evidence/report/wording.hpp"
#include "evidence/sections/cpu/weights.hpp"
#include "evidence/sections/heap/heap_view.hpp"

namespace assay {
namespace {

constexpr std::int64_t kStacksOnScreen = 20;

std::string blocks_text(const HeapFigures& figures) {
  return fmt::format("{} in {} block{}", format_bytes(figures.actual_bytes), format_count(figures.count),
                     figures.count == 1 ? "" : "s");
}

std::string views_line(const HeapViewSummaries& views) {
  const HeapViewSummary& allocated = summary_of_view(views, "alloc");
  return fmt::format("{} per {}; peak {}, added {}, churn {}", blocks_text(allocated), name_of(allocated.per),
                     format_bytes(summary_of_view(views, "peak").actual_bytes),
                     format_bytes(summary_of_view(views, "added").actual_bytes),
                     format_count(summary_of_view(views, "churn").count));
}

std::string own_cost_text(const HeapOwnCost& cost) {
  return fmt::format("own cost: {}, {}; stacks {}, accounting {}, lock {}; afterwards reading {}, naming {}",
                     counted(cost.events, "event"), counted(cost.distinct_stacks, "distinct stack"),
                     format_ns(cost.stacks_ns), format_ns(cost.accounting_ns), format_ns(cost.waiting_ns),
                     format_ns(cost.reading_ns), format_ns(cost.naming_ns));
}

template <class Item>
std::span<const Item> first_items(const std::vector<Item>& items, std::size_t most) {
  return {items.data(), std::min(items.size(), most)};
}

void add_growth(std::string_view lead, const std::optional<HeapGrowth>& growth, std::size_t most,
                Sheet& sheet) {
  if (!growth) return;
  const Wording& wording = report_wording(sheet.options().whole_names);
  for (const GrownStack& stack : first_items(growth->stacks, most))
    sheet.paragraph(
        "heap", fmt::format("{} {} in {}", growth->metric, lead, describe_growth(*growth, stack, wording)));
}

void add_sites(std::span<const HeapSite> sites, Sheet& sheet) {
  std::vector<PlacedName> functions;
  std::size_t widest = 0;
  for (const HeapSite& site : sites) {
    functions.push_back({site.symbol, site.source});
    widest = std::max(widest, blocks_text(site).size());
  }
  const auto names =
      placed_names(functions, static_cast<int>(sheet.room()) - static_cast<int>(widest) - 2, sheet.options());
  for (std::size_t i = 0; i < sites.size(); ++i)
    sheet.line("heap", fmt::format("{:<{}}  {}", blocks_text(sites[i]), widest, names[i]));
}

// A mean over calls has no use for more than two decimals, unless it is that small.
std::string mean_text(double value) {
  return format_plain_number(value < 1 ? value : std::round(value * 100) / 100);
}

std::string amount_text(const HeapView& view, const HeapAmount& amount) {
  std::vector<std::string> parts;
  for (const HeapQuantity quantity : kHeapQuantities) {
    if (!has_quantity(view.kind, quantity)) continue;
    parts.push_back(fmt::format("{} {}{}", name_of(quantity), mean_text(view.value(amount, quantity)),
                                quantity == HeapQuantity::count ? "" : " B"));
  }
  return join(parts, ", ");
}

// One for each of the view's frames.
std::vector<std::string> frame_lines(const HeapView& view, const ReportOptions& options) {
  std::vector<PlacedName> functions;
  functions.reserve(view.frames.size());
  for (const ProfileFrame& frame : view.frames) functions.push_back({frame.function, source_of(frame)});
  std::vector<std::string> lines = placed_names(functions, options.width - 4, options);
  for (std::string& line : lines) line = fmt::format("    {}\n", line);
  return lines;
}

std::string stacks_text(const HeapView& view, HeapQuantity order, std::int64_t most,
                        const ReportOptions& options) {
  const std::vector<std::string> lines = frame_lines(view, options);
  const auto frames_text = [&](std::span<const int> frames) {
    std::string of_frames;
    for (const int frame : frames) of_frames += lines[frame];
    return of_frames;
  };
  std::vector<std::size_t> ranked(view.stacks.size());
  std::iota(ranked.begin(), ranked.end(), 0);
  const auto size_of = [&](std::size_t stack) { return quantity_of(view.amounts[stack], order); };
  std::stable_sort(ranked.begin(), ranked.end(), [&](auto a, auto b) { return size_of(a) > size_of(b); });
  const std::size_t context = context_depth(view);
  const auto total = static_cast<double>(std::max<std::int64_t>(quantity_of(view.total, order), 1));

  std::string text;
  if (context > 0)
    text += "\ncontext, above every stack:\n" + frames_text(std::span(view.stacks[0].frames).last(context));
  HeapAmount rest;
  for (std::int64_t rank = 0; rank < std::ssize(ranked); ++rank) {
    const std::size_t stack = ranked[rank];
    if (rank >= most) {
      rest += view.amounts[stack];
      continue;
    }
    const std::span<const int> frames = view.stacks[stack].frames;
    text += fmt::format("\n#{}  {}  ({:.1f}%)\n{}", rank + 1, amount_text(view, view.amounts[stack]),
                        100 * size_of(stack) / total, frames_text(frames.first(frames.size() - context)));
  }
  if (std::ssize(ranked) <= most) return text;
  return text + fmt::format("\nand {} (see --top): {}\n", counted(std::ssize(ranked) - most, "smaller stack"),
                            amount_text(view, rest));
}

std::string view_text(const HeapCase& each, const HeapScope& scope, HeapViewKind kind,
                      const ReportOptions& options) {
  const HeapSelection& selection = options.heap;
  HeapView view = make_heap_view(each.profile, scope, kind, HeapDetail::lines);
  hide_assay_frames(view);
  const char* whole = each.profile.timed_calls ? "timed part" : "process";
  const HeapQuantity order = selection.quantity && has_quantity(kind, *selection.quantity)
                                 ? *selection.quantity
                                 : sort_quantity(kind);
  return fmt::format("== {}, {}, {}: {}\n{} per {}: {}, in {}\n{}",
                     short_name(each.name, options.name_width(options.width / 2), NameKind::other),
                     scope.region ? "region " + printable(*scope.region) : whole, name_of(kind),
                     meaning_of(kind), each.profile.request.sample_bytes ? "estimated total" : "total",
                     name_of(view.per), amount_text(view, view.total),
                     counted(std::ssize(view.stacks), "stack"),
                     stacks_text(view, order, *selection.most_stacks, options));
}

// Calls `visit` with each case, scope and view that is chosen, and its text.
void for_each_view_text(const std::vector<HeapCase>& cases, const ReportOptions& options, auto visit) {
  const HeapSelection& selection = options.heap;
  for (const HeapCase& each : cases) {
    std::vector<const HeapScope*> scopes{find_heap_scope(each.profile, selection.region)};
    if (!selection.region) {
      for (const HeapScope& scope : each.profile.regions) scopes.push_back(&scope);
    }
    for (const HeapScope* scope : scopes) {
      for (const HeapViewKind kind : selection.views)
        visit(each, *scope, kind, view_text(each, *scope, kind, options));
    }
  }
}

// A name that had to be changed gets a hash, so that it stays apart from the others.
std::string heap_file_stem(const std::string& name) {
  constexpr std::size_t kLongest = 80;
  std::string stem = name.substr(0, kLongest);
  std::replace_if(
      stem.begin(), stem.end(), [](unsigned char c) { return c > 127 || (std::isalnum(c) == 0 && c != '_'); },
      '-');
  return stem == name && !stem.empty() ? stem : stem + "." + sha256(name).substr(0, 8);
}

}  // namespace

void add_heap_summary(HeapSummary heap, std::size_t most, Sheet& sheet) {
  hide_assay_frames(heap);
  sheet.paragraph("heap", (heap.is_estimate ? "an estimated " : "") + views_line(heap.views));
  const std::size_t before_growth = sheet.text().size();
  add_growth("grew", heap.grew, most, sheet);
  add_growth("is over budget", heap.over_budget, most, sheet);
  if (sheet.text().size() == before_growth)
    add_sites(first_items(summary_of_view(heap.views, "alloc").sites, most), sheet);
  for (const HeapRegionSummary& region : first_items(heap.regions, most))
    sheet.paragraph("heap", fmt::format("region {}: {}", region.name, views_line(region.views)));
  if (heap.regions.size() > most)
    sheet.paragraph("heap", "and " + counted(heap.regions.size() - most, "more region"));
  if (heap.own_cost) sheet.paragraph("heap", own_cost_text(*heap.own_cost));
}

std::string heap_views_text(const Report& report, const ReportOptions& options) {
  ReportOptions chosen = options;
  HeapSelection& selection = chosen.heap;
  if (selection.views.empty()) selection.views = {HeapViewKind::alloc};
  selection.most_stacks = selection.most_stacks.value_or(kStacksOnScreen);
  std::vector<std::string> texts;
  for_each_view_text(heap_cases(report, options), chosen,
                     [&](const HeapCase&, const HeapScope&, HeapViewKind, std::string text) {
                       texts.push_back(std::move(text));
                     });
  return join(texts, "\n");
}

std::map<std::string, std::string> heap_view_files(const Report& report, const ReportOptions& options) {
  ReportOptions chosen = options;
  HeapSelection& selection = chosen.heap;
  if (selection.views.empty()) selection.views.assign(kHeapViewKinds.begin(), kHeapViewKinds.end());
  selection.most_stacks = selection.most_stacks.value_or(INT64_MAX);
  const std::vector<HeapCase> cases = heap_cases(report, options);
  std::map<std::string, std::string> files;
  for_each_view_text(
      cases, chosen,
      [&](const HeapCase& each, const HeapScope& scope, HeapViewKind kind, const std::string& text) {
        files[fmt::format("{}{}.{}.txt", cases.size() > 1 ? heap_file_stem(each.name) + "/" : "",
                          scope.region ? "region-" + heap_file_stem(*scope.region) : "process",
                          name_of(kind))] += text;
      });
  return files;
}

}  // namespace assay
