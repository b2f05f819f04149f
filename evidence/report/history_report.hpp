#pragma once

#include "evidence/report/report.hpp"
#include "evidence/studies/history/history.hpp"

namespace assay {

// A line for each workload, then commit by commit those that drifted, or all if there are few.
std::string history_text(const History& history, const ReportOptions& options);

}  // namespace assay
