#pragma once

// The way through a suite, for the command line, ctest and replay: open a run, measure its cases, close it.
// Under ctest each step is a process of its own, so all that passes between them is a value. Cases go by the
// names that their records have.

#include "evidence/archive/store.hpp"
#include "evidence/base/error.hpp"
#include "evidence/record/suite.hpp"
#include "harness/workflow/program_cases.hpp"

namespace assay {

// The cases of a run, as they are found before it opens.
struct OwedCases {
  std::vector<std::string> names;  // of every shard
  std::int64_t suite_size = 0;     // the records that share the chance of a false alarm
  std::vector<std::string> added;
  std::vector<std::string> removed;
  std::vector<std::string> unselected;    // of every shard; not in `names`
  std::vector<std::string> unmeasurable;  // known already; also in `names`

  void add_program(const ProgramRequest& program, const ProgramCases& listed);
};

struct OpenRun {
  fs::path out;  // not stored: each process is told it
  std::vector<std::string> cases;
  std::int64_t suite_size = 0;
  SuiteListing listing;
  std::optional<ReachLog> reach;  // not stored: only closing the run needs it

  // Whether the case is for this shard to measure.
  bool is_in_share(const std::string& name) const;

  void describe(auto& field) {
    field("cases", cases, "Every case of every shard, whatever ctest selects.");
    field("suite_size", suite_size, "The number of records that the registered cases give.");
    field("listing", listing, "What is known of the run before any case is measured.");
  }
};

// What has become of a run's cases.
struct RunTally {
  std::vector<SuiteCase> rows;
  std::vector<std::string> skipped;     // by themselves, in every arm
  std::vector<std::string> added;       // skipped by the baseline alone
  std::vector<std::string> removed;     // skipped by the candidate alone
  std::vector<std::string> unmeasured;  // interrupted or refused
  std::vector<std::string> refusals;    // why the plan does not suit a case

  void add(const Evidence& evidence);
  void add(RunTally more);
  // Needs a refusal.
  Error refusal() const;
};

using RecordListener = std::function<void(const Evidence&)>;

// Step 1: from here on, the run owes these cases. `sharding` is from begin_shard, and `review` from
// review_change.
OpenRun open_run(fs::path out, std::string run_id, OwedCases owed, std::optional<Sharding> sharding = {},
                 std::optional<Review> review = {});

// Before the first record: writes an open suite.json, which names the cases that the run owes. A run that is
// killed leaves it behind. Does nothing if there is one.
void announce_run(const OpenRun& run);

// For a run that ends with no record and nothing to tell: takes that file back.
void withdraw_run(const OpenRun& run);

// Step 2, any number of times: measures and stores cases of the run, in that order unless they share
// `total_time`. Up to `jobs` are measured at once; `on_record` may then get no observations. The caller holds
// the machine.
RunTally measure_cases(Workspace& workspace, const OpenRun& run, const std::vector<CaseRequest>& requests,
                       std::optional<Seconds> total_time, const RecordListener& on_record, int jobs = 1);

// Step 2 for a program whose cases could not be listed: stores a `failed` record.
RunTally store_listing_failure(Workspace& workspace, const OpenRun& run, const ProgramRequest& program,
                               const WorkloadFailure& failure, const RecordListener& on_record);

// The records that other processes, or other means, have stored for the run.
RunTally tally_of_stored(const OpenRun& run, const RecordListener& on_record);

// Whether a run with no record, and no shard or lost case to account for, leaves a suite.json.
enum class EmptySuite { stored, dropped };

// Step 3: writes the final suite.json. An owed case of which neither the tally nor `reach` says anything
// counts as skipped.
Suite close_run(const OpenRun& run, RunTally tally, EmptySuite empty = EmptySuite::stored);

// The suite as `verify` will derive it. Throws Error.
Suite suite_of_run(SuiteListing listing, std::vector<SuiteCase> rows, const std::optional<ReachLog>& reach);

// Writes suite.json, and the reach.json that it was made from, beside the run's records.
void store_suite(const Suite& suite, const fs::path& out, const std::optional<ReachLog>& reach = {});

}  // namespace assay
