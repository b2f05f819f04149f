#pragma once

// What every format says first.

#include "evidence/report/report.hpp"
#include "evidence/studies/sweeps/family_curves.hpp"

namespace assay {

struct Overview {
  Verdict verdict = Verdict::failed;
  std::string headline;  // "1 of 12 cases is slower than the 2% tolerance allows"; it holds no user's text
  std::vector<const Evidence*> cases;  // worst first
  std::optional<double> geometric_mean;
  std::vector<FamilyCurve> families;
  bool compares = false;            // whether any case has a baseline
  Identity identity;                // of the worst case; with no record, what the survey has of one
  const HostFacts* host = nullptr;  // of the worst case
  std::optional<Gain> gain;         // if every case has it
};

Overview overview_of(const Report& report);

// One row of the table of cases. What was not measured is empty.
struct CaseCells {
  std::string baseline;
  std::string value;   // the candidate's, or the unprofiled arm's
  std::string change;  // or the profiler's overhead
  std::string interval;
  std::string hottest_function;
};

CaseCells cells_of(const Record& record);

// The issue as a link, if it is a plain http or https URL.
std::optional<std::string> issue_url(std::string_view issue);

// The distinct issues that the cases name.
std::vector<std::string> issues_of(const Report& report);

// "1a2b3c4d5e6f (dirty) against 6f5e4d3c2b1a"; empty outside a repository.
std::string revisions_of(const Identity& identity);

// The command line that checks the evidence behind the report.
std::string verify_command_line(const Report& report);

}  // namespace assay
