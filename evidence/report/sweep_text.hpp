#pragma once

#include "evidence/report/text_sheet.hpp"
#include "evidence/studies/sweeps/sweep.hpp"

namespace assay {

// For each sweep its plot, its table by size, and what it shows. Each starts with an empty line.
std::string sweeps_text(const std::vector<Sweep>& sweeps, Unit unit, Detail detail,
                        const ReportOptions& options);

// "3 curves along n, with 1 change of winner". The parameters' names are users' text, as it is.
std::string sweeps_heading(const std::vector<Sweep>& sweeps);

}  // namespace assay
