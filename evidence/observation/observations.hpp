#pragma once

#include "evidence/observation/build.hpp"
#include "evidence/observation/causal_profile.hpp"
#include "evidence/observation/compared_function.hpp"
#include "evidence/observation/cpu_profile.hpp"
#include "evidence/observation/experiment.hpp"
#include "evidence/observation/failure.hpp"
#include "evidence/observation/heap_profile.hpp"
#include "evidence/observation/host.hpp"
#include "evidence/observation/identity.hpp"
#include "evidence/observation/imported.hpp"
#include "evidence/observation/replay.hpp"
#include "evidence/observation/timeline.hpp"
#include "evidence/observation/workload.hpp"

namespace assay {

// What was seen of one arm, besides its processes' times.
struct ArmObservations {
  std::optional<BuildFacts> build;  // absent in a profiled arm that runs the timed program

  // Traces, each stored in a file of its own that may be withheld (traces.hpp).
  std::optional<TimelineLog> timeline;
  std::optional<CpuProfile> cpu_profile;
  std::optional<HeapProfile> heap_profile;
  std::optional<CausalProfile> causal_profile;  // only the subject has one
};

// Everything that the harness hands over about one case. The record is a pure function of it.
struct Observations {
  std::string schema = "assay.observations/1";
  Identity identity;
  WorkloadFacts workload;
  Plan plan;
  std::optional<HostFacts> host;
  PerArm<ArmObservations> arms;
  std::optional<ExperimentLog> comparison;
  std::optional<ExperimentLog> paired_execution;
  std::optional<std::vector<ComparedFunction>> compared_functions;
  std::optional<Failure> failure;
  std::optional<Failure> profiling_failure;
  std::optional<ImportFacts> imported;
  std::optional<ReplayFacts> replay;

  // The difference that `identity.diff_sha256` names, if the user asked to store it. It has a file of its
  // own.
  std::optional<std::string> source_patch;

  // Defined once, since each takes seconds to compile.
  Observations();
  Observations(const Observations&);
  Observations(Observations&&) noexcept;
  Observations& operator=(const Observations&);
  Observations& operator=(Observations&&) noexcept;
  ~Observations();

  // A case holds one experiment. Null if it never began.
  const ExperimentLog* experiment() const {
    return comparison ? &*comparison : paired_execution ? &*paired_execution : nullptr;
  }

  const char* arm_name(Arm arm) const { return workload.arm_name(arm); }
  Arm main_arm() const { return workload.main_arm(); }

  // Which arm this is depends on `workload`, so fill that in first.
  ArmObservations& main() { return arms[main_arm()]; }
  const ArmObservations& main() const { return arms[main_arm()]; }
  // Empty unless the case is a comparison.
  const ArmObservations& baseline() const;

  void describe(auto& field) {
    field("schema", schema, generated_text("The format and its version."));
    field("identity", identity, "Which source, run and case this is.");
    field("workload", workload, "What was measured.");
    field("plan", plan, "How it was to be measured and judged.");
    field("host", host, "The machine.");
    field("build", main().build, "The timed program; the candidate's in a comparison.");
    std::optional<BuildFacts> of_no_arm;
    field("baseline_build", workload.is_comparison() ? arms.reference.build : of_no_arm,
          "The baseline's program.");
    field("profiled_build", workload.is_comparison() ? of_no_arm : arms.subject.build,
          "The profiled program, if not the timed one.");
    if (of_no_arm) refuse_build_of_no_arm();
    field("comparison", comparison, "Baseline (reference) against candidate (subject).");
    field("paired_execution", paired_execution, "Unprofiled (reference) against profiled (subject).");
    field("compared_functions", compared_functions, "How the most sampled functions differ between arms.");
    field("failure", failure, "Why the workload could not be measured.");
    field("profiling_failure", profiling_failure, "Why profiling stopped; it changes no gate's verdict.");
    field("imported", imported, "The other tool's files, if Assay did not measure.");
    field("replay", replay, "The record that this case repeats.");
  }

 private:
  [[noreturn]] static void refuse_build_of_no_arm();
};

}  // namespace assay
