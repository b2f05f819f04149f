#pragma once

#include "evidence/report/report.hpp"

namespace assay {

// A format is a file <name>_report.cpp that defines one such function, and a row in formats.cpp. The function
// throws Error, before it writes anything, if the evidence lacks what the format needs.
using ReportWriter = void (*)(const Report& report, const ReportOptions& options, std::ostream& out);

struct ReportFormat {
  std::string_view name;
  ReportWriter write = nullptr;
  bool binary = false;        // never written to a terminal
  bool selects_heap = false;  // heeds ReportOptions::heap
  bool needs_records = true;  // if not, it can show a ranking, or a suite whose cases are all unaffected
  bool annotates = false;     // heeds ReportOptions::annotation
};

const std::vector<ReportFormat>& report_formats();

// Throws Error, listing the formats, if there is none of that name.
const ReportFormat& report_format_named(std::string_view name);

}  // namespace assay
