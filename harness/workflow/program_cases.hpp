#pragma once

#include "harness/workflow/shards/shard.hpp"

namespace assay {

// A program with any number of cases, as one command line or one CMake call describes it.
struct ProgramRequest {
  CaseRequest shared;         // for benchmarks and callables, its workload's name stands for the program
  bool prefix_names = false;  // a case is called <program>/<case>
  std::optional<std::string> filter;
  std::vector<ProfileKind> profiles;             // each gets a record of its own; empty takes the default
  std::optional<std::string> registered_filter;  // CMake's FILTER: what it rejects is no part of the suite
  std::optional<Shard> shard;
  std::optional<TestSelection> tests;  // if so, its cases are these tests of its build folder
  bool only_affected = false;
  // If so, each arm runs its own case of that name, or its family's cases: `a/8` is compared with `b/8`.
  std::optional<PerArm<std::string>> paired_cases;
  // Makes the command that measures one case alone, from its listed name. Empty if there is none.
  std::function<CaseCommand(const std::string&)> command_for_case;
};

// The first three hold what both the filter and the shard select.
struct ProgramCases {
  std::vector<ListedCase> cases;   // the candidate's
  std::vector<std::string> added;  // these two by their own names, not their records'
  std::vector<std::string> removed;
  std::vector<std::string> in_any_shard;  // by their own names
  std::vector<std::string> unselected;    // of either arm and any shard: in the suite, but not in the filter
  std::int64_t suite_size = 0;            // in records, whatever the filter and the shard
};

// Throws WorkloadFailure if a program cannot be listed, or the candidate has no case to measure.
// Only a shard's share may be empty. Throws Error if a selection of tests has none.
ProgramCases list_program_cases(Workspace& workspace, const ProgramRequest& program);

// The same, but absent if they cannot be listed, for whatever cause.
std::optional<ProgramCases> try_list_cases(Workspace& workspace, const ProgramRequest& program);

// The name of a case's record and test.
std::string full_case_name(const ProgramRequest& program, const std::string& listed_name);

// The name that a case's record would have, which holds no path of this machine.
std::string record_name(const std::string& full_name, const Redaction& redaction);
std::string record_name(const CaseRequest& request);

// The same for a program's cases.
std::vector<std::string> record_names(const ProgramRequest& program, std::vector<std::string> listed_names);

// One request for each case. Those named in `added`, which the baseline lacks, are measured alone.
std::vector<CaseRequest> whole_case_requests(const ProgramRequest& program,
                                             const std::vector<ListedCase>& cases,
                                             const std::vector<std::string>& added);

// The same, split into one for each record, as for each kind of profile.
std::vector<CaseRequest> case_requests(const ProgramRequest& program, const std::vector<ListedCase>& cases,
                                       const std::vector<std::string>& added);

std::int64_t records_per_case(const ProgramRequest& program);

// Whether the program was linked with Assay's callables.
bool has_callables(const fs::path& program);

}  // namespace assay
