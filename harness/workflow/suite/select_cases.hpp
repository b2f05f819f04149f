#pragma once

// --only-affected: between opening a run and measuring, finds the cases that need no measurement.

#include "harness/workflow/suite/suite_loop.hpp"

namespace assay {

// A program and its cases in this run's share.
struct ListedProgram {
  const ProgramRequest* request = nullptr;
  ProgramCases listed;
  std::optional<Doubt> doubt;                     // the caller's own, which holds for every case
  std::map<std::string, std::string> unaffected;  // the grounds, by the case's own name
};

// Surveys the programs that ask for it, and moves their unaffected cases from `listed.cases` to `unaffected`.
// The run gets the log, and its other cases the whole of its chance of a false alarm. `programs` are all of
// the run's. The caller holds the machine. Throws Error.
void select_affected_cases(Workspace& workspace, std::vector<ListedProgram>& programs, OpenRun& run);

}  // namespace assay
