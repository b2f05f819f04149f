#pragma once

#include "evidence/report/case_text.hpp"

namespace assay {

// Where the evidence is, aligned with a case's lines.
std::string location_line(const std::string& path, const ReportOptions& options);

}  // namespace assay
