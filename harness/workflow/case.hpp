#pragma once

#include "harness/project/arms/baseline.hpp"
#include "harness/provenance/run_notes.hpp"
#include "harness/runner/experiment_run.hpp"

namespace assay {

// One case to measure. It is a comparison if the workload has a baseline command.
struct CaseRequest {
  WorkloadFacts workload;  // inputs need only their paths
  Plan plan;
  std::string run_id;
  std::int64_t suite_size = 1;
  std::optional<std::string> issue;
  std::optional<fs::path> build_folder;  // absent looks for one above the program
  std::string configuration;
  std::vector<fs::path> harness;
  std::optional<Baseline> baseline;  // if Assay built the arms
  bool store_patch = false;          // keeps uncommitted changes with the evidence
  std::optional<ReplayFacts> replay;
  RunNotes notes;
  bool store_source = false;  // keeps the text of the sampled source files with a CPU profile
  std::optional<RankedArms> ranking;
  std::optional<CaseCommand> case_command;
};

// What no stored file may hold for this case.
Redaction redaction_of(const CaseRequest& request);

// UTC, in milliseconds.
std::string now_in_iso_8601();

// A new id, which sorts by time: "20260131T120000Z-1a2b3c".
std::string new_run_id();

// A seed that a JSON number holds exactly.
std::int64_t random_seed();

// The case's identity as of now, with the source that `redaction` names.
Identity identity_of(const CaseRequest& request, const Redaction& redaction);

// Throws Error if the plan contradicts itself or the workload.
void check_plan(const Plan& plan, const WorkloadFacts& workload);

// For a case whose arms must never be alive together, whatever was said of its suite.
void keep_arms_apart(Plan& plan);

// A case from its provenance to its finished observations, which it alone assembles. Measuring may be spread
// over several sittings.
class CaseRun {
 public:
  // Throws Error if the request is unusable, as when an input is missing.
  CaseRun(Workspace& workspace, CaseRequest request);

  // `time` is for all sittings together; absent means the usual. Throws Error if the plan does not suit the
  // workload, and CaseSkipped.
  void measure(std::optional<Seconds> time);
  // For a case that the caller paces: runs that many more pairs, which the stored plan counts as asked for.
  void measure_more_pairs(std::int64_t pairs);
  // The same in sittings of any length, as ExperimentRun's has it. They are too short to show the machine's
  // load, which is left to the caller.
  bool measure_while(const std::function<bool()>& goes_on, Restarts restarts);
  PerArm<bool> arms_whose_calls_differ() const {
    return experiment_ ? experiment_->arms_whose_calls_differ() : PerArm<bool>{};
  }
  // For a case that could not even be listed.
  void fail(const WorkloadFailure& failure);

  // What was measured so far, for the gate to assess. It is not redacted.
  const Observations& so_far() const { return experiment_ ? experiment_->so_far() : observations_; }
  Seconds time_spent() const;
  std::int64_t workload_cpu_ns() const { return experiment_ ? experiment_->workload_cpu_ns() : 0; }
  // Whether only time kept it from a verdict.
  bool is_out_of_time() const;

  // The observations, redacted and ready to store. `spare_time` limits the profiling that follows a verdict.
  Observations finish(std::optional<Seconds> spare_time = {});

 private:
  const LayoutRequest* layouts() const;  // null unless they are to be matched
  void refuse_shared_libraries() const;
  void describe_programs();
  void add_opened_files();
  void note_self_calibration();
  void note_pair();
  void add_result(ExperimentResult result);
  std::int64_t own_cpu_ns(std::int64_t workload_cpu_ns) const;

  Workspace& workspace_;
  CaseRequest request_;
  Observations observations_;  // without the experiment, until `finish`
  Redaction redaction_;
  std::optional<ExperimentRun> experiment_;
  std::optional<std::int64_t> pairs_;  // the plan's, and those that the caller has asked for since
  std::int64_t cpu_before_ns_ = 0;
  std::vector<std::string> opened_as_built_;
  std::set<fs::path> opened_by_baseline_;
  bool has_begun_ = false;
  bool has_seen_output_ = false;
};

}  // namespace assay
