// One case, for a terminal.
#pragma once

#include "evidence/report/case_view.hpp"
#include "evidence/report/text_sheet.hpp"

namespace assay {

// The columns that a line gives to the name of a metric.
inline constexpr std::size_t kWidestMetric = 18;

// The finding, the limitations that bear on it, and the next step. A comparison that merely passes is one
// line and such limitations, unless the detail is full.
std::string case_text(const Record& record, Detail detail, const ReportOptions& options);

// The same with the qualifier and the limitations that `view` has.
std::string case_text(const Record& record, const CaseView& view, Detail detail,
                      const ReportOptions& options);

}  // namespace assay
