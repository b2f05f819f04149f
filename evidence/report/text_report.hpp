#pragma once

#include "evidence/record/suite.hpp"
#include "evidence/report/text_sheet.hpp"

namespace assay {

std::string case_text(const Record& record, Detail detail, const ReportOptions& options);

// The table of cases, worst first, and the suite's verdict.
std::string suite_text(const Suite& suite, Detail detail, const ReportOptions& options);

// Where the evidence is, aligned with a case's lines.
std::string location_line(const std::string& path, const ReportOptions& options);

}  // namespace assay
