#include "evidence/report/formats/formats.hpp"

#include "evidence/base/error.hpp"
#include "evidence/base/suggestion.hpp"
#include "evidence/base/text.hpp"
#include "evidence/report/html/html_report.hpp"

namespace assay {

// Each is defined in ../<name>_report.cpp.
void write_markdown_report(const Report&, const ReportOptions&, std::ostream&);
void write_csv_report(const Report&, const ReportOptions&, std::ostream&);
void write_bmf_report(const Report&, const ReportOptions&, std::ostream&);
void write_text_report(const Report&, const ReportOptions&, std::ostream&);
void write_annotate_report(const Report&, const ReportOptions&, std::ostream&);
void write_folded_report(const Report&, const ReportOptions&, std::ostream&);
void write_pprof_report(const Report&, const ReportOptions&, std::ostream&);
void write_speedscope_report(const Report&, const ReportOptions&, std::ostream&);
void write_trace_report(const Report&, const ReportOptions&, std::ostream&);
void write_coz_report(const Report&, const ReportOptions&, std::ostream&);

const std::vector<ReportFormat>& report_formats() {
  static const std::vector<ReportFormat> formats{
      {.name = "text", .write = write_text_report, .selects_heap = true, .needs_records = false},
      {.name = "markdown", .write = write_markdown_report, .needs_records = false},
      {.name = "html", .write = write_html_report, .needs_records = false, .annotates = true},
      {.name = "csv", .write = write_csv_report, .needs_records = false},
      {.name = "bmf", .write = write_bmf_report, .needs_records = false},
      {.name = "annotate", .write = write_annotate_report, .annotates = true},
      {.name = "folded", .write = write_folded_report, .selects_heap = true},
      {.name = "pprof", .write = write_pprof_report, .binary = true, .selects_heap = true},
      {.name = "speedscope", .write = write_speedscope_report, .selects_heap = true},
      {.name = "trace", .write = write_trace_report},
      {.name = "coz", .write = write_coz_report},
  };
  return formats;
}

const ReportFormat& report_format_named(std::string_view name) {
  std::vector<std::string> names;
  for (const auto& format : report_formats()) {
    if (format.name == name) return format;
    names.emplace_back(format.name);
  }
  throw Error("'{}' is not a format.{} The formats are {}.", printable(name), did_you_mean(name, names),
              join(names, ", "));
}

}  // namespace assay
