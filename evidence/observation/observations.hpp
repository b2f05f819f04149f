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

// Everything that the harness hands over about one case. The record is a pure function of it.
struct Observations {
  std::string schema = "assay.observations/1";
  Identity identity;
  WorkloadFacts workload;
  Plan plan;
  std::optional<HostFacts> host;
  std::optional<BuildFacts> build;
  std::optional<BuildFacts> baseline_build;
  std::optional<BuildFacts> profiled_build;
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

  // Traces, each stored in a file of its own that may be withheld.
  std::optional<TimelineLog> timeline;  // of the unprofiled arm, or of the candidate
  std::optional<TimelineLog> baseline_timeline;
  std::optional<CpuProfile> cpu_profile;  // of the profiled arm, or of the candidate
  std::optional<CpuProfile> baseline_cpu_profile;
  std::optional<HeapProfile> heap_profile;
  std::optional<HeapProfile> baseline_heap_profile;
  std::optional<CausalProfile> causal_profile;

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

  const char* arm_name(Arm arm) const {
    if (comparison) return arm == Arm::reference ? "baseline" : "candidate";
    return arm == Arm::reference ? "unprofiled" : "profiled";
  }

  // The arm that absolute figures and budgets are about: the candidate, or the unprofiled one.
  Arm main_arm() const { return comparison ? Arm::subject : Arm::reference; }

  void describe(auto& field) {
    field("schema", schema, "The format and its version.");
    field("identity", identity, "Which source, run and case this is.");
    field("workload", workload, "What was measured.");
    field("plan", plan, "How it was to be measured and judged.");
    field("host", host, "The machine.");
    field("build", build, "The timed program; the candidate's in a comparison.");
    field("baseline_build", baseline_build, "The baseline's program.");
    field("profiled_build", profiled_build, "The profiled program, if not the timed one.");
    field("comparison", comparison, "Baseline (reference) against candidate (subject).");
    field("paired_execution", paired_execution, "Unprofiled (reference) against profiled (subject).");
    field("compared_functions", compared_functions, "How the most sampled functions differ between arms.");
    field("failure", failure, "Why the workload could not be measured.");
    field("profiling_failure", profiling_failure, "Why profiling stopped; it changes no gate's verdict.");
    field("imported", imported, "The other tool's files, if Assay did not measure.");
    field("replay", replay, "The record that this case repeats.");
  }
};

}  // namespace assay
