// A suite, for a terminal. The end of a run, of ctest and of a merge print this, and so does `assay report`.
#pragma once

#include "evidence/report/overview.hpp"
#include "evidence/report/text_sheet.hpp"

namespace assay {

struct SuiteSummary {
  std::vector<CaseView> views;  // in the suite's order, and qualified
  // One for each view. A summary needs only the first `kMostCasesInDetail`, and that of the largest gain.
  std::vector<const Record*> records;
  std::vector<ReportedSource> sources;
};

inline constexpr std::size_t kMostCasesInDetail = 3;

// Whether these are the records of one case, such as its CPU and its heap profile.
bool are_of_one_case(const std::vector<CaseView>& views);

// Whether the suite's one record says all that there is to say, but for skipped cases.
bool is_one_record(const Suite& suite);

// The verdict, the table, the cases that most need a look, and each limitation once. It says less until it
// fits a screen of 40 lines, with a line to spare. In full detail every case comes first, with all its
// limitations.
std::string suite_text(const Suite& suite, const SuiteSummary& summary, Detail detail,
                       const ReportOptions& options);

}  // namespace assay
