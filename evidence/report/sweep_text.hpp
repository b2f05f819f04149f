#pragma once

#include "evidence/studies/sweeps/sweep.hpp"
#include "evidence/report/text_sheet.hpp"

namespace assay {

// For each sweep its plot, its table by size, and what it shows. Each starts with an empty line.
std::string sweeps_text(const std::vector<Sweep>& sweeps, Unit unit, Detail detail,
                        const ReportOptions& options);

}  // namespace assay
