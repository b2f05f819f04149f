#pragma once

// A ReviewView for a terminal and as Markdown. Each is empty if there is nothing to say.

#include "evidence/report/text_sheet.hpp"

namespace assay {

std::string review_text(const Suite& suite, const ReportOptions& options);
std::string review_text(const Report& report, Detail detail, const ReportOptions& options);

// At most some 16,000 bytes, so that it fits into a comment beside the rest.
std::string review_markdown(const Report& report);

}  // namespace assay
