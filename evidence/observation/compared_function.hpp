#pragma once

#include "evidence/base/json/fields.hpp"

namespace assay {

// How one sampled function differs between the arms. What could not be told is absent.
struct ComparedFunction {
  std::string symbol;
  std::optional<bool> source_touched;
  std::optional<bool> same_instructions;
  std::optional<bool> alignment_differs;

  void describe(auto& field) {
    field("symbol", symbol, symbol_text("The function, as the profiles name it."));
    field("source_touched", source_touched, "Whether the text of its definition differs.");
    field("same_instructions", same_instructions,
          "Whether its machine code is the same but for addresses; absent if it is only ever inlined.");
    field("alignment_differs", alignment_differs, "Whether it starts at another offset in a 64-byte line.");
  }
};

}  // namespace assay
