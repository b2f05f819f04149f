// A flame graph for each scope, view and quantity, drawn by assets/heap_view.js.
#include <fmt/format.h>

#include <algorithm>

#include "evidence/report/html/flame_tree.hpp"
#include "evidence/report/html/html_sections.hpp"
#include "evidence/report/own_frames.hpp"
#include "evidence/sections/heap/heap_view.hpp"

namespace assay {
namespace {

constexpr std::size_t kMostDrawnRegions = 20;
constexpr std::size_t kFewestFlameNodes = 100;

HeapView drawn_heap_view(const HeapProfile& profile, const HeapScope& scope, HeapViewKind kind) {
  HeapView view = make_heap_view(profile, scope, kind, HeapDetail::functions);
  hide_assay_frames(view);
  return view;
}

void add_view_to_tree(const HeapView& view, HeapQuantity quantity, Arm arm, FlameTree& tree) {
  std::vector<double> weights;
  weights.reserve(view.amounts.size());
  for (const HeapAmount& amount : view.amounts) weights.push_back(view.value(amount, quantity));
  tree.add(view, weights, arm);
}

struct HeapFlames {
  const HeapProfile& profile;
  const HeapProfile* baseline;
  std::size_t most_nodes;
  NameList& names;

  json::Value of_view(const HeapScope& scope, HeapViewKind kind) const {
    const HeapView view = drawn_heap_view(profile, scope, kind);
    const HeapScope* old_scope = baseline != nullptr ? find_heap_scope(*baseline, scope.region) : nullptr;
    const HeapView before = old_scope != nullptr ? drawn_heap_view(*baseline, *old_scope, kind) : HeapView{};
    json::Object graphs;
    for (const HeapQuantity quantity : kHeapQuantities) {
      FlameTree tree;
      add_view_to_tree(before, quantity, Arm::reference, tree);
      add_view_to_tree(view, quantity, Arm::subject, tree);
      if (!tree.has_weight_in(Arm::subject)) continue;
      json::Object members = tree.to_members(most_nodes, names);
      members.emplace_back("unit", quantity == HeapQuantity::count ? "count" : "bytes");
      members.emplace_back("differential", baseline != nullptr);
      graphs.emplace_back(name_of(quantity), std::move(members));
    }
    return json::Object{{"name", std::string(name_of(kind))},
                        {"holds", fmt::format("{}, per {}", meaning_of(kind), name_of(view.per))},
                        {"sortedBy", std::string(name_of(sort_quantity(kind)))},
                        {"graphs", std::move(graphs)}};
  }

  json::Value of_scope(const HeapScope& scope) const {
    json::Array views;
    for (const HeapViewKind kind : kHeapViewKinds) views.push_back(of_view(scope, kind));
    const char* whole = profile.timed_calls ? "timed part" : "whole process";
    return json::Object{{"name", scope.region ? "region " + *scope.region : whole},
                        {"views", std::move(views)}};
  }
};

}  // namespace

void add_heap_flame_graphs(CasePage& page) {
  const Observations& observations = page.evidence.observations;
  if (!page.evidence.record.heap) return;
  if (!observations.arms.subject.heap_profile)
    return page.add("note", "Heap stacks", "The trace is withheld.", {});

  const HeapProfile& profile = *observations.arms.subject.heap_profile;
  const auto& baseline = observations.arms.reference.heap_profile;
  const std::size_t regions = std::min(profile.regions.size(), kMostDrawnRegions);
  const HeapFlames flames{
      profile, baseline && has_heap_figures(*baseline) ? &*baseline : nullptr,
      std::max(page.most_flame_nodes / kHeapViewKinds.size() / (regions + 1), kFewestFlameNodes), page.names};
  json::Array scopes{flames.of_scope(profile.process)};
  for (std::size_t region = 0; region < regions; ++region)
    scopes.push_back(flames.of_scope(profile.regions[region]));

  std::string note = profile.request.sample_bytes ? "Estimated from samples." : "Every block is counted.";
  if (flames.baseline != nullptr) note += " Colour is the change from the baseline.";
  if (regions < profile.regions.size())
    note += fmt::format(" The first {} regions are here; `assay report --region` shows any.", regions);
  page.add("heap", "Heap stacks", std::move(note), {{"scopes", std::move(scopes)}});
}

}  // namespace assay
