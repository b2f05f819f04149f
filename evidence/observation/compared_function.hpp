#pragma once

#include "evidence/base/json/fields.hpp"

namespace assay {

// How one sampled function differs between the arms. What could not be told is absent.
struct ComparedFunction {
  std::string symbol;
  std::optional<bool> source_touched;
  std::optional<bool> same_instructions;
  std::optional<bool> alignment_differs;
  std::optional<bool> defined_in_both;
  std::optional<std::string> former_symbol;
  std::optional<std::string> edited_file;
  std::optional<std::vector<int>> edited_lines;

  void describe(auto& field) {
    field("symbol", symbol, symbol_text("The function, as the profiles name it."));
    field("source_touched", source_touched, "Whether the text of its definition differs.");
    field("same_instructions", same_instructions,
          "Whether its machine code is the same but for addresses; absent if it is only ever inlined.");
    field("alignment_differs", alignment_differs, "Whether it starts at another offset in a 64-byte line.");
    field("defined_in_both", defined_in_both,
          "For one that was sampled in one arm only: whether the other arm has a function of its name too.");
    field(
        "former_symbol", former_symbol,
        symbol_text("The function that only the baseline defines, and whose text is much like this one's."));
    field("edited_file", edited_file,
          "The candidate's file that holds `edited_lines`, as its frames name it.");
    field("edited_lines", edited_lines,
          "The lines of its definition that the change touched, other than by renaming a function.");
  }
};

}  // namespace assay
