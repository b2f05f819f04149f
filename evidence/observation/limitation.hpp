#pragma once

#include <string>
#include <vector>

namespace assay {

// Something that the evidence does not show, derived by a rule from an observed fact.
struct Limitation {
  std::string code;
  std::string text;
  std::string remedy;

  void describe(auto& field) {
    field("code", code, "A stable name, listed in docs/limitations.md.");
    field("text", text, "The fact, and what cannot be concluded because of it.");
    field("remedy", remedy, "What would lift the limitation.");
  }
};

using Limitations = std::vector<Limitation>;

}  // namespace assay
