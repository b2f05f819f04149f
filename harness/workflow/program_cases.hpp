#pragma once

#include "harness/workflow/case.hpp"

namespace assay {

// A program with any number of cases, as one command line or one CMake call describes it.
struct ProgramRequest {
  CaseRequest shared;         // for benchmarks and callables, its workload's name stands for the program
  bool prefix_names = false;  // a case is called <program>/<case>
  std::optional<std::string> filter;
  std::vector<ProfileKind> profiles;  // each gets a record of its own; empty takes the default
};

struct ProgramCases {
  std::vector<ListedCase> cases;   // the candidate's
  std::vector<std::string> added;  // these two by their own names, not their records'
  std::vector<std::string> removed;
};

// Throws WorkloadFailure if a program cannot be listed, or the candidate has no case to measure.
ProgramCases list_program_cases(Stage& stage, const ProgramRequest& program);

// The name of a case's record and test.
std::string full_case_name(const ProgramRequest& program, const std::string& listed_name);

// One request for each kind of profile. A case that the baseline lacks is measured alone.
std::vector<CaseRequest> case_requests(const ProgramRequest& program, const ListedCase& listed,
                                       bool is_added);

// Whether the program was linked with Assay's callables.
bool has_callables(const fs::path& program);

}  // namespace assay
