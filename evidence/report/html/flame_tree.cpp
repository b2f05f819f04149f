#include "evidence/report/html/flame_tree.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "evidence/report/html/html_sections.hpp"
#include "evidence/sections/change/charging.hpp"

namespace assay {
namespace {

constexpr std::size_t kDeepestFrame = 512;

double heavier_of(const PerArm<double>& weights) { return std::max(weights.reference, weights.subject); }

// Counts stay exact, so that their shares are those of the tables.
json::Value flame_weight(double weight) {
  constexpr double kLargestExact = 1e15;
  if (weight == std::floor(weight) && weight < kLargestExact) return static_cast<std::int64_t>(weight);
  return plotted(weight);
}

}  // namespace

std::size_t FlameTree::function_named(const std::string& name) {
  const auto [entry, is_new] = function_of_name_.try_emplace(name, functions_.size());
  if (is_new) functions_.push_back({name});
  return entry->second;
}

void FlameTree::add(const CallStacks& profile, std::span<const double> weights, Arm arm) {
  std::vector<std::size_t> function_of_frame;
  function_of_frame.reserve(profile.frames.size());
  for (const ProfileFrame& frame : profile.frames)
    function_of_frame.push_back(function_named(frame.function));
  std::vector<const ProfileStack*> last_seen_in(functions_.size());
  for (std::size_t index = 0; index < weights.size(); ++index) {
    const double weight = weights[index];
    if (weight <= 0) continue;
    const ProfileStack& stack = profile.stacks[index];
    functions_[0].weights[arm] += weight;
    nodes_[0].weights[arm] += weight;
    for (std::size_t depth = 0, at = 0; depth < stack.frames.size(); ++depth) {
      const int frame = stack.frames[stack.frames.size() - 1 - depth];
      const std::size_t function = function_of_frame[frame];
      if (std::exchange(last_seen_in[function], &stack) != &stack)
        functions_[function].weights[arm] += weight;
      if (depth >= kDeepestFrame) continue;
      at = nodes_[at].children.try_emplace(function, nodes_.size()).first->second;
      if (at == nodes_.size()) {
        nodes_.push_back({.function = function,
                          .own_code = is_own_code(profile, profile.frames[frame]),
                          .inlined = profile.frames[frame].inlined});
      }
      nodes_[at].weights[arm] += weight;
    }
  }
}

double FlameTree::weight_to_exceed(std::size_t most_nodes) const {
  if (nodes_.size() <= most_nodes) return 0;
  std::vector<double> weights;
  weights.reserve(nodes_.size());
  for (const Node& node : nodes_) weights.push_back(heavier_of(node.weights));
  const auto first_left_out = weights.begin() + static_cast<std::ptrdiff_t>(most_nodes);
  std::nth_element(weights.begin(), first_left_out, weights.end(), std::greater<>());
  return *first_left_out;
}

// In the order of their names.
std::vector<std::size_t> FlameTree::children_above(const Node& node, double threshold) const {
  std::vector<std::size_t> children;
  for (const auto& [function, child] : node.children) {
    if (heavier_of(nodes_[child].weights) > threshold) children.push_back(child);
  }
  std::sort(children.begin(), children.end(), [this](std::size_t a, std::size_t b) {
    return functions_[nodes_[a].function].name < functions_[nodes_[b].function].name;
  });
  return children;
}

std::vector<std::size_t> FlameTree::heaviest_functions(std::size_t most) const {
  std::vector<std::size_t> order(functions_.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [this](std::size_t each) { return heavier_of(functions_[each].weights) == 0; });
  std::stable_sort(order.begin(), order.end(), [this](std::size_t a, std::size_t b) {
    return heavier_of(functions_[a].weights) > heavier_of(functions_[b].weights);
  });
  order.resize(std::min(order.size(), most));
  return order;
}

json::Object FlameTree::to_members(std::size_t most_nodes, NameList& names) const {
  json::Array functions;
  std::map<std::size_t, std::int64_t> places;
  const auto place_of = [&](std::size_t index) {
    const auto [entry, is_new] = places.emplace(index, functions.size());
    const auto& [name, weights] = functions_[index];
    if (is_new) {
      functions.emplace_back(
          json::Array{names.function(name), flame_weight(weights.reference), flame_weight(weights.subject)});
    }
    return entry->second;
  };
  const double threshold = weight_to_exceed(most_nodes);
  json::Array rows;
  for (std::vector<std::pair<std::size_t, int>> pending{{0, 0}}; !pending.empty();) {
    const auto [index, depth] = pending.back();
    pending.pop_back();
    const Node& node = nodes_[index];
    rows.emplace_back(json::Array{depth, place_of(node.function),
                                  (node.own_code ? 1 : 0) + (node.inlined ? 2 : 0),
                                  flame_weight(node.weights.reference), flame_weight(node.weights.subject)});
    const std::vector<std::size_t> children = children_above(node, threshold);
    for (auto child = children.rbegin(); child != children.rend(); ++child)
      pending.emplace_back(*child, depth + 1);
  }
  // A search must find a function that is heavy in all, and light under each of its callers.
  for (const std::size_t function : heaviest_functions(most_nodes)) place_of(function);
  return {{"functions", std::move(functions)}, {"nodes", std::move(rows)}, {"pruned", threshold > 0}};
}

}  // namespace assay
