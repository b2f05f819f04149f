#pragma once

#include <memory>

#include "evidence/report/case_view.hpp"
#include "evidence/report/report.hpp"
#include "harness/workflow/suite_run.hpp"

namespace assay {

// Colour and width for standard output, honouring pipes, TERM=dumb and NO_COLOR.
ReportOptions terminal_options();

// What closes a run. It keeps a view of every case, and the few records that a summary shows in detail.
class RunSummary {
 public:
  void add(const Evidence& evidence);
  // Needs each of the suite's records to have been added.
  std::string text(const Suite& suite, const fs::path& out, const ReportOptions& options) const;

 private:
  struct Case {
    CaseView view;
    fs::path folder;
    std::unique_ptr<Record> record;
  };

  std::vector<Case> cases_;  // worst first
};

// Runs the suite, or the share of it that ASSAY_SHARD names, prints its summary, and returns the exit code.
int run_and_summarise(SuiteRequest request);

}  // namespace assay
