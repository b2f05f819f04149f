#include "harness/workflow/against.hpp"

#include "evidence/support/text.hpp"
#include "harness/runner/machine_lock.hpp"

namespace assay {

void compare_with(const Baseline& baseline, ProgramRequest& program) {
  CaseRequest& shared = program.shared;
  shared.baseline = baseline;
  shared.build_folder = baseline.candidate_build_folder;
  shared.configuration = baseline.configuration;
  add_baseline_arm(baseline, shared.workload);
}

void compare_target_against(const BaselineRequest& request, const std::string& target,
                            ProgramRequest& program) {
  const MachineLock lock;  // a build disturbs another run's measurement
  const Baseline baseline = prepare_baseline(request);
  WorkloadFacts& workload = program.shared.workload;
  workload.command.insert(workload.command.begin(), baseline.target(target).candidate);
  compare_with(baseline, program);
  if (!workload.baseline_command) {
    throw Error(
        "{} has no target {}, so there is nothing to compare with. If this change adds it, name the files "
        "that "
        "do so with --harness.",
        printable(request.against), printable(target));
  }
}

}  // namespace assay
