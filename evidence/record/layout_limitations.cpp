#include "evidence/record/layout_limitations.hpp"

#include <algorithm>
#include <set>

#include "evidence/gate/layout_effects.hpp"
#include "evidence/gate/slow_mode.hpp"
#include "evidence/sections/provenance/differences.hpp"

namespace assay {
namespace {

std::int64_t layouts_behind_ratio(const ExperimentLog& log, Pairing pairing) {
  std::set<std::optional<int>> layouts;
  for (const Pair& pair : log.pairs) {
    if (pair.pairing == pairing) layouts.insert(pair.layout);
  }
  return std::ssize(layouts);
}

std::optional<Limitation> partly_matched(const Observations& observations) {
  const LayoutLog& layouts = *observations.comparison->layouts;
  if (layouts.linked.empty()) return {};
  // Other compilers and flags align and divide functions in their own ways, which is part of the question.
  const bool may_differ = observations.baseline().build && observations.main().build &&
                          are_variants(*observations.baseline().build, *observations.main().build);
  const LinkedLayout worst =
      may_differ ? LinkedLayout{} : std::ranges::max(layouts.linked, {}, &LinkedLayout::misplaced);
  if (worst.misplaced == 0 && layouts.places_data && layouts.unplaced_libraries.empty()) return {};
  return Limitation("layouts_partly_matched",
                    {{"misplaced", worst.misplaced > 0 ? std::optional(worst.misplaced) : std::nullopt},
                     {"functions", worst.functions},
                     {"names", worst.misplaced_names},
                     {"without_data", !layouts.places_data},
                     {"libraries", layouts.unplaced_libraries}});
}

}  // namespace

void add_layout_limitations(const Observations& observations, const Edition& edition,
                            const Experiment& comparison, Limitations& limitations) {
  const ExperimentLog& log = *observations.comparison;
  if (!comparison.ratio) return;
  if (log.layout_obstacle)
    limitations.push_back(Limitation("layouts_unmatched", {{"cause", log.layout_obstacle}}));
  if (!log.layouts) {
    if (comparison.unit == Unit::nanoseconds) limitations.push_back(Limitation("code_layout"));
    return;
  }
  if (const auto ratio = slowdown_as_built(observations, edition))
    limitations.push_back(
        Limitation("placement", {{"ratio", ratio}, {"pairs", log.as_built_checks->size()}}));
  if (auto partly = partly_matched(observations)) limitations.push_back(std::move(*partly));
  if (log.layouts->replaced_linker)
    limitations.push_back(Limitation("other_linker", {{"linker", log.layouts->replaced_linker}}));
  const std::int64_t layouts = layouts_behind_ratio(log, comparison.pairing);
  limitations.push_back(
      Limitation("matched_layouts",
                 {{"layouts", layouts}, {"rarest_percent", 100 * rarest_mode_seen(layouts, edition)}}));
}

}  // namespace assay
