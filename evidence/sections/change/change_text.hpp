#pragma once

#include "evidence/observation/limitation.hpp"
#include "evidence/sections/change/change_attribution.hpp"

namespace assay {

// A heading and the top few functions, safe for a terminal, to stand under the verdict.
std::vector<std::string> change_lines(const ChangeAttribution& attribution, std::size_t most_functions = 3);

// For the conclusion: the function that changed the most, or that none is shown to.
std::string change_sentence(const ChangeAttribution& attribution);

// "edited, inlined, mostly in malloc"; empty if there is nothing to note.
std::string change_notes(const FunctionChange& row);

// Appends what the ranking itself says cannot be concluded.
void add_change_limitations(const ChangeAttribution& attribution,
                            const std::vector<ComparedFunction>& compared, Limitations& limitations);

}  // namespace assay
