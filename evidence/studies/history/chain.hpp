#pragma once

// One workload's measurements as points in order, each chained to at most one earlier point.

#include <unordered_map>

#include "evidence/studies/history/measurement.hpp"

namespace assay {

// The first-parent history of a revision, as git gives it.
struct CommitLine {
  struct Commit {
    std::int64_t position = 0;  // grows towards the newest
    std::string title;
  };

  std::string revision;
  std::unordered_map<std::string, Commit> commits;

  // Null if the commit is absent or not on the line.
  const Commit* find(const std::optional<std::string>& commit) const;
};

struct ChainedPoint {
  HistoryPoint point;
  ChainedChange total;              // from its chain's origin
  ChainedChange uncaught;           // the same without the steps that a gate called a regression or accepted
  std::size_t depth = 0;            // the steps from the origin, measured or not
  std::int64_t accepted_steps = 0;  // among them
};

// `measurements` are oldest first, and `line` may be empty. Of several steps that lead to one commit, it
// takes the one that reaches back furthest, then one that was measured, then the one that gives the narrowest
// interval.
std::vector<ChainedPoint> chain_points(const std::vector<const Measurement*>& measurements,
                                       const CommitLine& line);

}  // namespace assay
