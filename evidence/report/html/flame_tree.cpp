#include "evidence/report/html/flame_tree.hpp"

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/report/html/html_sections.hpp"
#include "evidence/sections/change/charging.hpp"

namespace assay {
namespace {

constexpr std::size_t kDeepestFrame = 512;
constexpr std::size_t kLongestFrameName = 400;

}  // namespace

void FlameTree::add(const CallStacks& profile, int stack, double weight, Arm arm) {
  if (weight <= 0) return;
  const auto side = static_cast<std::size_t>(arm);
  const std::vector<int>& frames = profile.stacks[stack].frames;
  std::size_t at = 0;
  nodes_[at].weights[side] += weight;
  for (std::size_t depth = 0; depth < std::min(frames.size(), kDeepestFrame); ++depth) {
    const ProfileFrame& frame = profile.frames[frames[frames.size() - 1 - depth]];
    at = nodes_[at].children.try_emplace(frame.function, nodes_.size()).first->second;
    if (at == nodes_.size())
      nodes_.push_back({.own_code = is_own_code(profile, frame), .inlined = frame.inlined});
    nodes_[at].weights[side] += weight;
  }
}

double FlameTree::weight_to_exceed(std::size_t most_nodes) const {
  if (nodes_.size() <= most_nodes) return 0;
  std::vector<double> weights;
  weights.reserve(nodes_.size());
  for (const Node& node : nodes_) weights.push_back(node.heaviest());
  const auto first_left_out = weights.begin() + static_cast<std::ptrdiff_t>(most_nodes);
  std::nth_element(weights.begin(), first_left_out, weights.end(), std::greater<>());
  return *first_left_out;
}

json::Object FlameTree::to_members(std::size_t most_nodes) const {
  struct Visit {
    std::size_t node;
    int depth;
    std::string_view name;
  };
  const double threshold = weight_to_exceed(most_nodes);
  json::Array names;
  json::Array rows;
  std::map<std::string_view, std::int64_t> index_of_name;
  for (std::vector<Visit> pending{{0, 0, "all"}}; !pending.empty();) {
    const Visit visit = pending.back();
    pending.pop_back();
    const Node& node = nodes_[visit.node];
    const auto [name, is_new] = index_of_name.emplace(visit.name, names.size());
    if (is_new) names.emplace_back(abbreviate(visit.name, kLongestFrameName));
    rows.emplace_back(json::Array{visit.depth, name->second, (node.own_code ? 1 : 0) + (node.inlined ? 2 : 0),
                                  plotted(node.weights[0]), plotted(node.weights[1])});
    for (auto child = node.children.rbegin(); child != node.children.rend(); ++child) {
      if (nodes_[child->second].heaviest() > threshold)
        pending.push_back({child->second, visit.depth + 1, child->first});
    }
  }
  return {{"names", std::move(names)}, {"nodes", std::move(rows)}, {"pruned", threshold > 0}};
}

}  // namespace assay
