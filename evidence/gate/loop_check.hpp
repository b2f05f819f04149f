// Restarted loops are brief, so they decide soon, but they only ever make a workload's first calls. They
// stand for it only as far as unbroken loops, run as written, show the same.
#pragma once

#include "evidence/gate/edition.hpp"
#include "evidence/gate/experiment.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

// What the log's `unbroken_checks` say of its restarted loops. Until they either agree or refute, more checks
// help.
struct LoopCheck {
  bool agrees = false;
  bool refutes = false;
  // Agreement is only so close, so near the tolerance it may back neither verdict.
  bool backs_pass = false;
  bool backs_regression = false;
  Figures figures;                         // for a limitation
  std::optional<Estimate> unbroken_ratio;  // of a comparison's checks, within their noise

  bool backs(Verdict verdict) const {
    return verdict == Verdict::pass ? backs_pass : verdict == Verdict::regression ? backs_regression : agrees;
  }
};

// Whether nothing was restarted: the processes are commands, or ran unbroken loops.
bool ran_as_written(const ExperimentLog& log, const Edition& edition);

// Needs the experiment's ratio and tolerance, if it has them. Where nothing was restarted, all is backed.
LoopCheck check_loops(const Observations& observations, const Edition& edition, const Experiment& experiment);

// How far the log ratio of restarted loops may lie from that of unbroken ones in a ranking, besides the
// noise. It orders two alternatives by their ratios to a third, so an error is no smaller for being part of a
// large ratio.
double allowed_loop_gap_in_ranking(double log_ratio, const Edition& edition);

// How unbroken loops can be paired finely enough for one pair to check restarted ones. Absent if they cannot;
// the experiment then has to run them throughout. Needs the warm-ups.
std::optional<Pairing> pairing_of_unbroken_checks(const Observations& observations, const Edition& edition);

}  // namespace assay
