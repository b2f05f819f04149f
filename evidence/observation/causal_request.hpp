#pragma once

#include "evidence/base/json/fields.hpp"

namespace assay {

// What the user asked of the causal profiler.
struct CausalRequest {
  std::vector<std::string> targets;
  std::vector<int> speedups_percent;
  std::optional<std::string> progress;
  bool delays = true;

  void describe(auto& field) {
    field("targets", targets,
          symbol_text("Functions, FILE:LINE or names of waits to try; empty lets Assay choose."));
    field("speedups_percent", speedups_percent, "The speed-ups to try; empty takes the usual ones.");
    field("progress", progress, "The progress point that ranks targets; absent lets Assay choose.");
    field("delays", delays, "False if no experiment was to run, so that only the probe's cost is measured.");
  }
};

}  // namespace assay
