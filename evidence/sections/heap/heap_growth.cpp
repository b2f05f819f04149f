#include "evidence/sections/heap/heap_growth.hpp"

#include <algorithm>

#include "evidence/sections/cpu/weights.hpp"
#include "evidence/sections/heap/heap_view.hpp"

namespace assay {
namespace {

constexpr std::size_t kMostGrownStacks = 10;
// Sums that are divided by different numbers of calls may differ in their last bits.
constexpr double kLeastRelativeGrowth = 1e-9;

using FunctionPath = std::vector<std::string_view>;

struct PathPart {
  std::int64_t sum = 0;
  std::size_t largest_stack = 0;
};

HeapView view_of_metric(const HeapProfile& profile, const HeapMetric& metric) {
  const HeapScope* scope = find_heap_scope(profile, metric.region);
  return scope != nullptr ? make_heap_view(profile, *scope, metric.view, HeapDetail::lines) : HeapView{};
}

// The keys point into `view`.
std::map<FunctionPath, PathPart> parts_by_path(const HeapView& view, HeapQuantity quantity) {
  std::map<FunctionPath, PathPart> parts;
  for (std::size_t stack = 0; stack < view.stacks.size(); ++stack) {
    FunctionPath path;
    for (const int index : view.stacks[stack].frames) {
      const ProfileFrame& frame = view.frames[index];
      path.push_back(frame.named ? std::string_view(frame.function) : "[unnamed]");
    }
    PathPart& part = parts.try_emplace(std::move(path), PathPart{0, stack}).first->second;
    const std::int64_t amount = quantity_of(view.amounts[stack], quantity);
    part.sum += amount;
    if (amount > quantity_of(view.amounts[part.largest_stack], quantity)) part.largest_stack = stack;
  }
  return parts;
}

}  // namespace

HeapGrowth find_heap_growth(const HeapProfile* baseline, const HeapProfile& candidate,
                            const HeapMetric& metric) {
  const HeapView before = baseline != nullptr ? view_of_metric(*baseline, metric) : HeapView{};
  const HeapView after = view_of_metric(candidate, metric);
  const auto old_parts = parts_by_path(before, metric.quantity);

  HeapGrowth growth{metric.full_name()};
  for (const auto& [path, part] : parts_by_path(after, metric.quantity)) {
    const auto old_part = old_parts.find(path);
    const double old_value = old_part == old_parts.end() ? 0 : old_part->second.sum / before.divisor;
    const double value = part.sum / after.divisor;
    if (value <= old_value * (1 + kLeastRelativeGrowth)) continue;
    const ProfileFrame& frame = responsible_frame(after, after.stacks[part.largest_stack]);
    growth.stacks.push_back({frame.function,
                             source_of(frame),
                             baseline != nullptr ? std::optional(old_value) : std::nullopt,
                             value,
                             {path.begin(), path.end()}});
  }
  std::stable_sort(growth.stacks.begin(), growth.stacks.end(),
                   [](const GrownStack& a, const GrownStack& b) { return a.growth() > b.growth(); });
  growth.stacks.resize(std::min(growth.stacks.size(), kMostGrownStacks));
  return growth;
}

}  // namespace assay
