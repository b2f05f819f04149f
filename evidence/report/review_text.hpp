#pragma once

// A ReviewView for a terminal and as Markdown. Each is empty if there is nothing to say.

#include "evidence/report/text_sheet.hpp"

namespace assay {

// With at most `most` notes of a topic, and as many lines to paste.
std::string review_text(const Suite& suite, std::size_t most, const ReportOptions& options);

// At most some 16,000 bytes, so that it fits into a comment beside the rest.
std::string review_markdown(const Report& report);

}  // namespace assay
