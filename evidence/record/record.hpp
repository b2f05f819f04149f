#pragma once

#include "evidence/base/json/value.hpp"
#include "evidence/gate/edition.hpp"
#include "evidence/gate/experiment.hpp"
#include "evidence/gate/limitation.hpp"
#include "evidence/observation/raw_files.hpp"
#include "evidence/record/review.hpp"
#include "evidence/sections/causal/causal_summary.hpp"
#include "evidence/sections/change/change_attribution.hpp"
#include "evidence/sections/cpu/attribution.hpp"
#include "evidence/sections/cpu/profiler_summary.hpp"
#include "evidence/sections/heap/heap_summary.hpp"
#include "evidence/sections/provenance/differences.hpp"
#include "evidence/sections/replay/replay.hpp"
#include "evidence/sections/timeline/timeline_summary.hpp"

namespace assay {

inline constexpr std::string_view kRecordFile = "record.json";

struct WorkloadSummary : WorkloadFacts {
  std::int64_t warmups = 0;
  std::int64_t repetitions = 0;
  std::int64_t successes = 0;
  std::int64_t failures = 0;

  void describe(auto& field) {
    WorkloadFacts::describe(field);
    field("warmups", warmups, "Warm-up pairs, left out of every figure.");
    field("repetitions", repetitions, "Measured processes of the unprofiled arm, or of the candidate.");
    field("successes", successes, "Their calls that succeeded. A command's process is one call.");
    field("failures", failures, "Calls and processes that failed, in any arm.");
  }
};

// What a record says of one arm, besides the figures of its experiment. A profiled arm's is empty.
struct ArmRecord {
  std::optional<BuildFacts> build;
  std::optional<TimelineSummary> timeline;
};

struct Record {
  std::string schema = "assay.evidence/1";
  std::string purpose;
  Verdict verdict = Verdict::failed;
  std::string conclusion;
  std::optional<Failure> failure;
  Identity identity;
  WorkloadSummary workload;
  std::optional<Comparison> comparison;
  std::optional<PairedExecution> paired_execution;
  std::vector<BudgetResult> budgets;
  std::optional<ChangeAttribution> change_attribution;
  PerArm<ArmRecord> arms;
  std::optional<ProfilerSummary> profiler;
  std::optional<std::vector<AttributionRow>> sampled_cpu_attribution;
  std::optional<ImportFacts> imported;
  std::optional<Replay> replay;
  std::optional<HeapSummary> heap;
  std::optional<CausalSummary> causal;
  Limitations limitations;
  std::optional<std::vector<BuildDifference>> build_differences;
  std::optional<HostFacts> host;
  Methods methods;
  std::vector<HashedFile> artifacts;
  std::optional<AcceptedCase> accepted;

  // Defined once, since each takes seconds to compile.
  Record();
  Record(const Record&);
  Record(Record&&) noexcept;
  Record& operator=(const Record&);
  Record& operator=(Record&&) noexcept;
  ~Record();

  // A record holds one experiment. Null if it never began.
  const Experiment* experiment() const {
    if (comparison) return &*comparison;
    return paired_execution ? &*paired_execution : nullptr;
  }

  // Which arms these are depends on `workload`, so fill that in first.
  ArmRecord& main() { return arms[workload.main_arm()]; }
  const ArmRecord& main() const { return arms[workload.main_arm()]; }
  // Empty unless the case is a comparison.
  ArmRecord& baseline() { return arms[other(workload.main_arm())]; }
  const ArmRecord& baseline() const { return arms[other(workload.main_arm())]; }

  // The candidate, or the unprofiled arm. Needs an experiment.
  const std::optional<ArmSummary>& main_arm() const {
    return comparison ? comparison->subject : paired_execution->reference;
  }

  void describe(auto& field) {
    field("schema", schema, "The format and its version.");
    field("purpose", purpose, "What the record is for.");
    field("verdict", verdict, "The outcome for this case.");
    field("conclusion", conclusion, "What is and is not supported, for this workload alone.");
    field("failure", failure, "Why the verdict is `failed`.");
    field("identity", identity, "Which source, run and case this is.");
    field("workload", workload, "What was measured.");
    field("comparison", comparison, "Baseline against candidate.");
    field("paired_execution", paired_execution,
          "Unprofiled against profiled; the ratio is the profiler's overhead.");
    field("accepted", accepted, "Why the comparison's tolerance is higher for this change.");
    field("budgets", budgets, "Absolute limits, and whether they hold.");
    field("change_attribution", change_attribution, "Functions by their change in time per call.");
    field("timeline", main().timeline,
          "The phases, zones and marks of the unprofiled arm, or of the candidate.");
    field("baseline_timeline", baseline().timeline, "Those of the baseline.");
    field("profiler", profiler, "How the profiled arm, or the candidate, was sampled.");
    field("sampled_cpu_attribution", sampled_cpu_attribution, "Where its samples fell, by inclusive share.");
    field("imported", imported, "The other tool's files, if Assay did not measure.");
    field("replay", replay, "Whether this record reproduces an earlier one.");
    field("heap", heap, "What the profiled arm, or the candidate, allocated and freed.");
    field("causal", causal, "What speeding up each target would save.");
    field("limitations", limitations, "What cannot be concluded, and why.");
    field("build", main().build, "The timed program; the candidate's in a comparison.");
    field("baseline_build", baseline().build, "The baseline's program.");
    field("build_differences", build_differences, "Each way in which the two were not built alike.");
    field("host", host, "The machine.");
    field("methods", methods, "The versions of the rules that derived this record.");
    field("artifacts", artifacts, "The raw files that everything above is derived from.");
  }
};

// The one function from observations and rules to a record. It reads no clock, file or environment. Throws
// Error if the observations contradict themselves, as when their order does not follow from their seed.
Record make_record(const Observations& observations, const Edition& edition,
                   std::vector<HashedFile> artifacts);

std::vector<HashedFile> artifacts_of(const RawFiles& files);

json::Value to_json(const Record& record);

// Strict. Throws Error naming the field that breaks the schema, or NewerEvidence.
Record record_from_json(const json::Value& value);

}  // namespace assay
