#pragma once

#include "evidence/report/case_view.hpp"
#include "evidence/report/report.hpp"

namespace assay {

// The metric of all the comparisons, unless they have several or it is wall time.
std::string shared_metric(const std::vector<CaseView>& views);

// A line of the terminal's table for each of the `shown` views: verdict, both values, change and name.
// A metric other than wall time is named too, unless it is shared.
std::vector<std::string> case_rows(const std::vector<CaseView>& views, const std::vector<std::size_t>& shown,
                                   const ReportOptions& options);

}  // namespace assay
