#pragma once

#include "evidence/report/overview.hpp"

namespace assay {

// The elements that hold the list of cases, their sections and their names, for assets/report.js.
std::string cases_data_html(const Report& report, const Overview& overview, const ReportOptions& options);

}  // namespace assay
