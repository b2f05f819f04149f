#pragma once

#include <array>

#include "evidence/base/json/value.hpp"
#include "evidence/observation/call_stacks.hpp"
#include "evidence/observation/experiment.hpp"

namespace assay {

// Stacks of one or two arms, merged by function name from the outermost frame inwards.
class FlameTree {
 public:
  // `stack` and its frames must be valid indexes. A weight that is not positive adds nothing.
  void add(const CallStacks& profile, int stack, double weight, Arm arm = Arm::subject);

  bool empty() const { return nodes_.size() == 1; }

  // The members `names` and `nodes` that the HTML report's flame view draws (assets/flame_view.js). The
  // lightest nodes beyond `most_nodes` are left out; their weight stays in their callers.
  json::Object to_members(std::size_t most_nodes) const;

 private:
  struct Node {
    std::array<double, 2> weights{};  // by Arm
    bool own_code = false;
    bool inlined = false;
    std::map<std::string, std::size_t> children;

    double heaviest() const { return std::max(weights[0], weights[1]); }
  };

  double weight_to_exceed(std::size_t most_nodes) const;

  std::vector<Node> nodes_{1};  // the root is first
};

}  // namespace assay
