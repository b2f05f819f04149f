#pragma once

#include "evidence/sections/heap/heap_scope.hpp"

namespace assay {

struct GrownStack {
  std::string symbol;
  std::optional<std::string> source;
  std::optional<double> baseline;
  double value = 0;
  std::vector<std::string> stack;

  double growth() const { return value - baseline.value_or(0); }

  void describe(auto& field) {
    field("symbol", symbol, "Its innermost function outside the system's libraries and headers.");
    field("source", source, "Where that allocates the most, as file:line; absent without debug information.");
    field("baseline", baseline, "The stack's part of the metric in the baseline, in the metric's unit.");
    field("value", value, "Its part in the candidate, or in the profiled arm.");
    field("stack", stack, "Its functions, innermost first.");
  }
};

struct HeapGrowth {
  std::string metric;
  std::vector<GrownStack> stacks;

  void describe(auto& field) {
    field("metric", metric, "The heap metric that the stacks are ranked by.");
    field("stacks", stacks, "Up to ten stacks, those that added the most first.");
  }
};

// The stacks whose part of the metric is larger than in `baseline`; if that is null, those that make it up.
// Stacks are matched by their functions, since lines and addresses move between builds.
HeapGrowth find_heap_growth(const HeapProfile* baseline, const HeapProfile& candidate,
                            const HeapMetric& metric);

}  // namespace assay
