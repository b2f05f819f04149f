#pragma once

#include "harness/workflow/suite/suite_loop.hpp"

namespace assay {

struct SuiteRequest {
  ProgramRequest program;
  fs::path out;
  std::optional<Seconds> total_time;                   // shared by the cases, in place of a time for each
  std::function<void(std::size_t records)> on_listed;  // told how many records to expect; may be empty
  int jobs = 1;                                        // the cases to measure at once, as asked for
  std::optional<Review> review;                        // absent accepts nothing
};

// The plan does not suit some cases. The others were measured and stored.
struct PartlyRefused : Error {
  PartlyRefused(const Error& cause, Suite measured) : Error(cause), suite(std::move(measured)) {}

  Suite suite;
};

// Lists, measures and stores a program's cases as one run. Throws Error, PartlyRefused, and Interrupted
// if nothing had begun.
Suite run_suite(const SuiteRequest& request, const RecordListener& on_record);

}  // namespace assay
