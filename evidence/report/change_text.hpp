#pragma once

#include "evidence/sections/change/change_attribution.hpp"

namespace assay {

// "+1.20 ms"
std::string signed_ns(double nanoseconds);

// A heading and the top few functions, safe for a terminal, to stand under the verdict.
std::vector<std::string> change_lines(const ChangeAttribution& attribution, std::size_t most_functions = 3);

// "edited, inlined, mostly in malloc"; empty if there is nothing to note.
std::string change_notes(const FunctionChange& row);

}  // namespace assay
