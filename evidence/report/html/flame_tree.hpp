#pragma once

#include <map>
#include <span>

#include "evidence/observation/call_stacks.hpp"
#include "evidence/observation/experiment.hpp"
#include "evidence/report/html/name_list.hpp"

namespace assay {

// Stacks of one or two arms, merged by function name from the outermost frame inwards.
class FlameTree {
 public:
  // `weights` has one for each of the profile's stacks, whose frames must be valid indexes. A weight that is
  // not positive adds nothing.
  void add(const CallStacks& profile, std::span<const double> weights, Arm arm = Arm::subject);

  bool has_weight_in(Arm arm) const { return nodes_[0].weights[arm] > 0; }

  // The members `functions`, `nodes` and `pruned`, which assets/flame_frames.js reads. The lightest nodes
  // beyond `most_nodes` are left out; their weight stays in their callers, and in their functions' totals.
  json::Object to_members(std::size_t most_nodes, NameList& names) const;

 private:
  struct Function {
    std::string name;
    PerArm<double> weights{};  // with callees; recursion counts once
  };

  struct Node {
    std::size_t function = 0;
    PerArm<double> weights{};
    bool own_code = false;
    bool inlined = false;
    std::map<std::size_t, std::size_t> children;  // by function
  };

  std::size_t function_named(const std::string& name);
  double weight_to_exceed(std::size_t most_nodes) const;
  std::vector<std::size_t> children_above(const Node& node, double threshold) const;
  std::vector<std::size_t> heaviest_functions(std::size_t most) const;

  std::vector<Function> functions_{{"all"}};  // these two start with the root
  std::vector<Node> nodes_{1};
  std::unordered_map<std::string, std::size_t> function_of_name_;
};

}  // namespace assay
