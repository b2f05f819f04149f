#pragma once

#include "evidence/archive/case_audit.hpp"
#include "evidence/base/temporary_folder.hpp"
#include "harness/workflow/rank/rank.hpp"
#include "harness/workflow/replay/ranking_reproduction.hpp"
#include "harness/workflow/replay/replay_places.hpp"

namespace assay {

struct ReplayRequest {
  ReplayHints hints;
  fs::path out;
  double tolerance = ReplayFacts{}.tolerance;
  std::optional<std::int64_t> pairs;  // in place of the original's number
};

struct ReplayedRanking {
  RankResult result;
  RankingReproduction reproduction;
};

using RankingListener = std::function<void(const ReplayedRanking&)>;

// Measures recorded cases and rankings again. Nothing that a record names is run, built or written before
// `run`.
class Replayer {
 public:
  explicit Replayer(ReplayRequest request);

  // `original` has verified, with its observations. Throws Error, with the remedy, if it cannot be replayed
  // here.
  void add(const CaseAudit& original);

  // The same for a ranking, with its records in the order of its experiments. The alternatives that it has no
  // figure for are left out.
  void add(const Ranking& original, const std::vector<const CaseAudit*>& records);

  // Everything that `run` will execute, unabridged and safe for a terminal.
  std::string agenda() const;

  // Rebuilds, measures, and stores the new records: those of each ranking as a run, and the others as one,
  // which it returns. Throws Error, and Interrupted.
  std::optional<Suite> run(const RecordListener& on_record, const RankingListener& on_ranking);

 private:
  struct PlannedCase {
    CaseRequest request;
    ReplayFacts original;
    std::vector<std::string> notes;
    bool gave_bounds = false;  // to its ranking
  };

  struct PlannedRanking {
    Ranking original;
    std::vector<AlternativeFacts> alternatives;
    std::vector<PlannedCase> experiments;
  };

  PlannedCase plan(const CaseAudit& original);
  void prepare(PlannedCase& planned) const;
  Suite run_cases(Workspace& workspace, const RecordListener& on_record);
  std::vector<LayoutRequest> share_layouts();
  ReplayedRanking run_ranking(Workspace& workspace, PlannedRanking& planned) const;

  ReplayRequest request_;
  TemporaryFolder scratch_;
  ReplayPlacer placer_;
  std::vector<PlannedCase> cases_;
  std::vector<PlannedRanking> rankings_;
};

}  // namespace assay
