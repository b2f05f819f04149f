#pragma once

#include "evidence/archive/case_audit.hpp"
#include "evidence/base/temporary_folder.hpp"
#include "harness/workflow/replay/replay_places.hpp"
#include "harness/workflow/suite/suite_loop.hpp"

namespace assay {

struct ReplayRequest {
  ReplayHints hints;
  fs::path out;
  double tolerance = ReplayFacts{}.tolerance;
  std::optional<std::int64_t> pairs;  // in place of the original's number
};

// Measures recorded cases again. Nothing that a record names is run, built or written before `run`.
class Replayer {
 public:
  explicit Replayer(ReplayRequest request);

  // `original` has verified, with its observations. Throws Error, with the remedy, if it cannot be replayed
  // here.
  void add(const CaseAudit& original);

  // Everything that `run` will execute, unabridged and safe for a terminal.
  std::string agenda() const;

  // Rebuilds, measures, and stores the new records as one run. Throws Error, and Interrupted.
  Suite run(const RecordListener& on_record);

 private:
  struct PlannedCase {
    CaseRequest request;
    ReplayFacts original;
    std::vector<std::string> notes;
  };

  void supply_inputs(const WorkloadFacts& workload) const;

  ReplayRequest request_;
  TemporaryFolder scratch_;
  ReplayPlacer placer_;
  std::vector<PlannedCase> cases_;
};

}  // namespace assay
