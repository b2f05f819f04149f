// Limitations, for a terminal.
#pragma once

#include "evidence/report/case_view.hpp"
#include "evidence/report/text_sheet.hpp"

namespace assay {

// Those that bear on a verdict of these cases, each once: `most` of them in words, and the others by their
// codes.
void add_bearing_limitations(const std::vector<CaseView>& views, std::size_t most, Sheet& sheet);

void add_all_limitations(const CaseView& view, Sheet& sheet);

}  // namespace assay
