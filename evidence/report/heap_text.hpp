// Heap profiles as plain text.
#pragma once

#include "evidence/report/text_sheet.hpp"

namespace assay {

// A few lines for a case's summary, with up to `most` sites, regions and grown stacks each.
void add_heap_summary(HeapSummary heap, std::size_t most, Sheet& sheet);

// The stacks of the chosen views (alloc if none is), for the chosen region or else for every scope. Throws
// Error if the evidence has no heap profile.
std::string heap_views_text(const Report& report, const ReportOptions& options);

// The same with one file for each case, scope and view, by relative path. By default they hold every view and
// every stack.
std::map<std::string, std::string> heap_view_files(const Report& report, const ReportOptions& options);

}  // namespace assay
