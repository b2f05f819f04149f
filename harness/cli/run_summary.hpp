#pragma once

#include "evidence/report/report.hpp"
#include "harness/workflow/suite_run.hpp"

namespace assay {

// Colour and width for standard output, honouring pipes, TERM=dumb and NO_COLOR.
ReportOptions terminal_options();

// What closes a run: the few cases that most need a look, then the suite's table. It fits a screen.
class RunSummary {
 public:
  void add(const Evidence& evidence);
  std::string text(const Suite& suite, const fs::path& out, const ReportOptions& options) const;

 private:
  std::vector<Evidence> notable_;  // without their observations
  std::optional<Evidence> largest_gain_;
};

// Runs the suite, or the share of it that ASSAY_SHARD names, prints its summary, and returns the exit code.
int run_and_summarise(SuiteRequest request);

}  // namespace assay
