#pragma once

#include "evidence/studies/history/chain.hpp"

namespace assay {

struct HistoryOptions {
  std::optional<CommitLine> line;  // orders the commits and leaves out others; absent goes by the evidence
  std::optional<double> max_slowdown;  // absent takes each workload's newest gate's
};

// A pure function of its arguments, in whatever order the measurements come. Copies of a record count once.
// All workloads share a 1% chance of a false flag of drift.
History make_history(const Measurements& measurements, const HistoryOptions& options);

}  // namespace assay
