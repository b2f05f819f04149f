#pragma once

#include "evidence/report/report.hpp"

namespace assay {

// One file that holds everything and loads nothing.
void write_html_report(const Report& report, const ReportOptions& options, std::ostream& out);

}  // namespace assay
