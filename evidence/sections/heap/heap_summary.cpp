#include "evidence/sections/heap/heap_summary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/units.hpp"
#include "evidence/sections/cpu/weights.hpp"
#include "evidence/sections/heap/heap_view.hpp"

namespace assay {
namespace {

constexpr std::size_t kProcessSites = 10;
constexpr std::size_t kRegionSites = 3;

HeapFigures figures_of(const HeapView& view, const HeapAmount& amount) {
  HeapFigures figures{view.value(amount, HeapQuantity::count), std::nullopt,
                      view.value(amount, HeapQuantity::actual)};
  if (has_quantity(view.kind, HeapQuantity::requested))
    figures.requested_bytes = view.value(amount, HeapQuantity::requested);
  return figures;
}

std::vector<HeapSite> largest_sites(const HeapView& view, std::size_t most) {
  // Ordered by address, and so as in the view's table of frames.
  std::map<const ProfileFrame*, HeapAmount> amounts;
  for (std::size_t stack = 0; stack < view.stacks.size(); ++stack)
    amounts[&responsible_frame(view, view.stacks[stack])] += view.amounts[stack];
  std::vector<std::pair<const ProfileFrame*, HeapAmount>> ranked(amounts.begin(), amounts.end());
  std::stable_sort(ranked.begin(), ranked.end(), [&](const auto& a, const auto& b) {
    return quantity_of(a.second, sort_quantity(view.kind)) > quantity_of(b.second, sort_quantity(view.kind));
  });
  ranked.resize(std::min(ranked.size(), most));

  std::vector<HeapSite> sites;
  sites.reserve(ranked.size());
  for (const auto& [frame, amount] : ranked)
    sites.push_back({figures_of(view, amount), frame->function, source_of(*frame)});
  return sites;
}

HeapViewSummaries summarise_views(const HeapProfile& profile, const HeapScope& scope,
                                  std::size_t most_sites) {
  HeapViewSummaries summaries;
  for (const HeapViewKind kind : kHeapViewKinds) {
    const HeapView view = make_heap_view(profile, scope, kind, HeapDetail::lines);
    summaries[std::string(name_of(kind))] = {figures_of(view, view.total), view.per,
                                             largest_sites(view, most_sites)};
  }
  return summaries;
}

}  // namespace

HeapSummary summarise_heap(const HeapProfile& profile) {
  HeapSummary summary{.is_estimate = profile.request.sample_bytes.has_value(),
                      .request = profile.request,
                      .allocator = profile.hooks.allocator,
                      .repetitions = profile.repetitions,
                      .timed_calls = profile.timed_calls,
                      .views = summarise_views(profile, profile.process, kProcessSites),
                      .own_cost = profile.own_cost};
  for (const HeapScope& scope : profile.regions) {
    summary.regions.push_back({*scope.region,
                               scope.entries / heap_divisor(profile, scope, HeapViewKind::peak),
                               summarise_views(profile, scope, kRegionSites)});
  }
  return summary;
}

std::string format_heap_value(double value, HeapQuantity quantity) {
  return quantity == HeapQuantity::count ? format_count(value) : format_bytes(value);
}

}  // namespace assay
