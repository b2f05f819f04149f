#pragma once

#include "harness/workflow/suite_run.hpp"

namespace assay {

struct BisectRequest {
  BaselineRequest
      builds;  // `against` is the good revision, and there is one target unless tests are measured
  std::string bad;
  SuiteRequest suite;  // its command holds the target's arguments alone
  // Called at each step once the command is whole, to name the workload and tell its kind.
  std::function<void(ProgramRequest&)> complete_workload;
  // Gets a line of text for each step.
  std::function<void(const std::string&)> on_step;
};

struct Suspect {
  std::string commit;
  std::string title;
};

struct Bisection {
  // The worst case of the bad revision against the good one.
  Evidence whole;
  // The first slow commit, or each that it may be. Empty unless `whole` shows the change.
  std::vector<Suspect> suspects;
  // The last suspect against the commit before the first.
  std::optional<Evidence> confirmation;
};

// Gates commits against the good revision, along first parents and then into a merged branch. A commit that
// does not build, fails or stays undecided is skipped. Each gate is a run of its own in the output folder.
// With a claimed gain in the plan, it looks for the first commit that has the gain instead.
// Throws Error if an end is unknown or does not build, and Interrupted.
Bisection bisect(const BisectRequest& request);

}  // namespace assay
