#pragma once

#include "evidence/archive/store.hpp"
#include "evidence/base/error.hpp"
#include "evidence/record/suite.hpp"
#include "harness/workflow/program_cases.hpp"

namespace assay {

struct SuiteRequest {
  ProgramRequest program;
  fs::path out;
  std::optional<Seconds> total_time;                   // shared by the cases, in place of a time for each
  std::function<void(std::size_t records)> on_listed;  // told how many records to expect; may be empty
};

// The plan does not suit some cases. The others were measured and stored.
struct PartlyRefused : Error {
  PartlyRefused(const Error& cause, Suite measured) : Error(cause), suite(std::move(measured)) {}

  Suite suite;
};

using RecordListener = std::function<void(const Evidence&)>;

// Measures and stores the cases, in that order unless they share `total_time`. Returns the names of those
// that skipped themselves, or that an interruption kept from starting. The caller holds the machine.
// If the plan does not suit a case, throws Error once the others are done.
std::vector<std::string> measure_cases(Stage& stage, std::vector<CaseRequest> requests, const fs::path& out,
                                       std::optional<Seconds> total_time, const RecordListener& on_record);

// Stores a `failed` record for a program whose cases could not be listed.
Evidence store_listing_failure(Stage& stage, const ProgramRequest& program, const WorkloadFailure& failure,
                               const fs::path& out);

// Writes suite.json beside the run's records.
void store_suite(const Suite& suite, const fs::path& out);

// Lists, measures and stores a program's cases as one run. Throws Error, PartlyRefused, and Interrupted
// if nothing had begun.
Suite run_suite(SuiteRequest request, const RecordListener& on_record);

}  // namespace assay
