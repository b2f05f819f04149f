#pragma once

// What every format says first.

#include "evidence/report/case_view.hpp"
#include "evidence/report/report.hpp"
#include "evidence/studies/sweeps/family_curves.hpp"

namespace assay {

// A folder may hold runs of several commits.
struct ReportedSource {
  std::string revisions;           // as `revisions_of` gives them; with the time, if there are several
  std::vector<std::size_t> cases;  // indexes into the overview's
};

struct Overview {
  Verdict verdict = Verdict::failed;
  std::string headline;  // "1 of 12 cases is slower than the 2% tolerance allows"; it holds no user's text
  std::vector<const Evidence*> cases;  // worst first
  std::vector<CaseView> views;         // one for each of them
  std::vector<SharedLimitation> limitations;
  std::vector<ReportedSource> sources;  // empty for one run outside a repository
  std::optional<double> geometric_mean;
  std::vector<FamilyCurve> families;
  bool compares = false;            // whether any case has a baseline
  Identity identity;                // of the worst case; with no record, what the survey has of one
  const HostFacts* host = nullptr;  // of the worst case
  std::optional<Gain> gain;         // if every case has it
};

Overview overview_of(const Report& report);

// The finding in a few words, without a capital or a stop: "the candidate is slower (+9.98%), beyond the 2%
// tolerance". It holds no user's text.
std::string case_headline(const Record& record);

// The issue as a link, if it is a plain http or https URL.
std::optional<std::string> issue_url(std::string_view issue);

// The distinct issues that the cases name.
std::vector<std::string> issues_of(const Report& report);

// "1a2b3c4d5e6f (dirty) against 6f5e4d3c2b1a"; empty outside a repository.
std::string revisions_of(const Identity& identity);

// The command line that checks the evidence behind the report.
std::string verify_command_line(const Report& report);

}  // namespace assay
