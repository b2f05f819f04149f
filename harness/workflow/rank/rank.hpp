#pragma once

// `assay rank`: one run whose cases are experiments between two alternatives each. Which of them are run,
// and for how long, follows from what they have shown so far.

#include "evidence/studies/ranking/ranking.hpp"
#include "harness/workflow/suite/suite_loop.hpp"

namespace assay {

struct Alternative {
  AlternativeFacts facts;  // not yet redacted
  // As `assay run` would have it, with no baseline. The command, the case, the working directory, the inputs,
  // standard input, the variables' values, the set-up and the clean-up may differ between alternatives.
  WorkloadFacts workload;
  std::optional<Failure> failure;  // known before anything runs, as when it did not build
};

// Completes the request for one experiment, whose workload already has both arms: with the builds, and with
// the `Baseline` whose layouts it is to run in. The arguments are indices of alternatives; `baseline` is
// absent if the candidate runs alone. It may take time, which does not count as measuring, and may throw
// Error, which ends the ranking with what was measured.
using ExperimentCompleter =
    std::function<void(std::optional<std::size_t> baseline, std::size_t candidate, CaseRequest& request)>;

struct RankRequest {
  std::vector<Alternative> alternatives;  // from two to kMostAlternatives
  // What all experiments share; its workload is not read. `plan.time_s` is for all of them together,
  // `plan.pairs` for each, and `plan.precision` for the rows.
  CaseRequest shared;
  ExperimentCompleter complete_experiment;  // may be empty
  std::optional<std::int64_t> top;          // only so many of the best need to be put in order
  fs::path out;
};

struct RankResult {
  Ranking ranking;
  fs::path folder;                     // of the run: it holds ranking.json, suite.json and the records
  std::optional<std::string> refusal;  // the Error that ended it early
};

// Measures and stores. The caller holds the machine, so that it can first list or build the alternatives.
// After an interruption or an Error it returns what was measured. If that is nothing, it throws them.
RankResult run_ranking(Workspace& workspace, const RankRequest& request);

// Derives the ranking from all records of a run, and writes it into the run's folder. Throws Error.
Ranking store_ranking(std::vector<AlternativeFacts> alternatives, const std::vector<Evidence>& records,
                      const fs::path& run_folder);

}  // namespace assay
