#pragma once

#include "evidence/report/case_view.hpp"
#include "evidence/report/report.hpp"

namespace assay {

// A line of the terminal's table for each of the `shown` views: verdict, both values, change and name.
std::vector<std::string> case_rows(const std::vector<CaseView>& views, const std::vector<std::size_t>& shown,
                                   const ReportOptions& options);

}  // namespace assay
