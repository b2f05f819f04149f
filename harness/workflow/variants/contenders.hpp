#pragma once

// From programs, each perhaps one variant of a build, to the alternatives of rankings.

#include "harness/project/arms/variant_builds.hpp"
#include "harness/workflow/rank/rank.hpp"

namespace assay {

// One program, at one point of the grid of parameters.
struct Contender {
  // Tells the program or variant from the others, with `{NAME}` for parameters. Empty if there is no other.
  std::string series;
  std::string command;  // the same for what it runs, which stands for a command's one case
  ParameterValues parameters;
  ProgramRequest program;
  std::optional<std::size_t> build;
  std::optional<Failure> failure;  // if it was not built

  // Its name, which it shares with itself at the other values of its workload's parameters.
  std::string name() const;
};

// One case of one contender.
struct Entrant {
  Alternative alternative;
  std::string contender;  // by its name
  std::string case_name;  // empty if its cases are not known
  std::string contest;    // the case with the workload's parameters: what contenders can be compared in
  std::optional<std::size_t> build;
  bool is_exclusive = false;  // as a test may ask
};

// The entrants of one ranking.
struct Heat {
  std::string title;  // their case or family; empty if it has them all
  std::vector<Entrant> entrants;
};

// For one of the contender's cases; `workload.case_name` or the test's name says which.
Entrant entrant_of(const Contender& contender, WorkloadFacts workload);

// Runs each program to list its cases. One that was not built, or cannot be listed, gives one failed entrant.
// Throws Error if a filter is malformed, or no test is selected.
std::vector<Entrant> list_entrants(Workspace& workspace, const std::vector<Contender>& contenders);

// Contenders that share cases meet in a heat for each case, or for each family whose arguments are sizes,
// unless all are to be ranked `together`. One that lacks a heat's case is a failure there. In each heat a
// curve's points are neighbours.
std::vector<Heat> heats_of(const std::vector<Entrant>& entrants, bool together);

// Gives the request the heat's alternatives and its completer. `builds` may be null; it and the heat must
// outlive the request.
void enter_heat(const Heat& heat, VariantBuilds* builds, RankRequest& request);

}  // namespace assay
