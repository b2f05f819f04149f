#include "evidence/report/text_report.hpp"

#include <ostream>

#include "evidence/report/heap_text.hpp"
#include "evidence/report/overview.hpp"
#include "evidence/report/ranking_text.hpp"
#include "evidence/report/suite_text.hpp"

namespace assay {

std::string location_line(const std::string& path, const ReportOptions& options) {
  Sheet sheet(options);
  sheet.line("evidence", path);
  return sheet.text();
}

void write_text_report(const Report& report, const ReportOptions& options, std::ostream& out) {
  if (options.heap.is_asked_for()) {
    out << heap_views_text(report, options);
    return;
  }
  // The newest comes last, so that it stays on the screen.
  for (std::size_t i = report.rankings.size(); i-- > 0;) {
    out << ranking_text(report.rankings[i].ranking, Detail::full, options);
    if (i > 0 || !report.is_of_rankings_alone()) out << "\n";
  }
  if (report.is_of_rankings_alone()) return;

  const Overview overview = overview_of(report);
  SuiteSummary summary{.views = overview.views, .sources = overview.sources};
  std::vector<SuiteCase> rows;
  for (const Evidence* evidence : overview.cases) {
    summary.records.push_back(&evidence->record);
    rows.push_back(suite_case_of(evidence->record, ""));
  }
  const bool is_full = options.full || (!report.cases.empty() && are_of_one_case(overview.views));
  out << suite_text(make_suite(report.listing(), rows), summary, is_full ? Detail::full : Detail::screen,
                    options);
}

}  // namespace assay
