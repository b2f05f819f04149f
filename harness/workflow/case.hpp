#pragma once

#include "harness/project/arms/baseline.hpp"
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
};

// What no stored file may hold for this case.
Redaction redaction_of(const CaseRequest& request);

// A new id, which sorts by time: "20260131T120000Z-1a2b3c".
std::string new_run_id();

// A seed that a JSON number holds exactly.
std::int64_t random_seed();

// The case's identity as of now, with the source that `redaction` names.
Identity identity_of(const CaseRequest& request, const Redaction& redaction);

// Throws Error if the plan contradicts itself or the workload.
void check_plan(const Plan& plan, const WorkloadFacts& workload);

// A case from its provenance to its finished observations. Measuring may be spread over several sittings.
class CaseRun {
 public:
  // Throws Error if the request is unusable, as when an input is missing.
  CaseRun(Stage& stage, CaseRequest request);

  // See ExperimentRun::measure.
  void measure(std::optional<Seconds> time);
  // For a case that the caller paces: runs that many more pairs, which the plan then counts as asked for.
  void measure_more_pairs(std::int64_t pairs);
  // For a case that could not even be listed.
  void fail(const WorkloadFailure& failure);

  // What was measured so far, not yet redacted.
  const Observations& observations() const { return observations_; }
  Seconds time_spent() const;
  // Whether only time kept it from a verdict.
  bool is_out_of_time() const;

  // The observations, redacted and ready to store.
  Observations finish();

 private:
  void describe_programs();
  void add_opened_libraries();
  std::int64_t own_cpu_ns(std::int64_t workload_cpu_ns) const;

  CaseRequest request_;
  Observations observations_;
  Redaction redaction_;
  std::optional<ExperimentRun> experiment_;
  std::int64_t cpu_before_ns_ = 0;
};

// Measures one case in one sitting, waiting for its turn on the machine. Throws Error, CaseSkipped, and
// Interrupted if nothing had begun.
Observations observe_case(CaseRequest request);

}  // namespace assay
