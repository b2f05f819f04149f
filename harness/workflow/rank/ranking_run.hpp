#pragma once

#include <list>

#include "evidence/base/temporary_folder.hpp"
#include "harness/os/host.hpp"
#include "harness/os/progress_line.hpp"
#include "harness/workflow/rank/rank.hpp"
#include "harness/workflow/rank/rounds.hpp"

namespace assay {

// The experiments of one ranking, which take turns in the workspace until it ends.
class RankingRun {
 public:
  // `alternatives` are the request's, as they are stored. All three must outlive this.
  RankingRun(Workspace& workspace, const RankRequest& request,
             const std::vector<AlternativeFacts>& alternatives);

  // Returns early if it is interrupted. After an Error, what was measured can still be finished.
  void measure();

  bool has_measured_anything() const;

  // Calls `keep` with the observations of each experiment, in the order in which they began.
  void finish(const std::function<void(const Observations&)>& keep);

 private:
  struct Begun {
    Begun(Workspace& workspace, CaseRequest request)
        : arms(*request.ranking), run(workspace, std::move(request)) {}

    RankedArms arms;
    CaseRun run;
    std::optional<Bout> bout;  // of a comparison, from its first sitting until one of its arms drops out
  };

  Begun& begin(std::optional<std::size_t> baseline, std::size_t candidate);
  void take_further(Matchup matchup);
  void attend(Begun& begun, const std::function<void()>& measure_it);
  void drop_out(std::size_t alternative);
  void measure_survivor();
  void announce_left_out();

  Seconds spent() const { return Seconds(Clock::now() - began_at_) - not_measuring_; }
  Aim aim() const;
  std::vector<Bout> bouts() const;
  void show_progress(std::size_t open_experiments);
  std::int64_t own_cpu_ns() const;

  Workspace& workspace_;
  const RankRequest& request_;
  const std::vector<AlternativeFacts>& alternatives_;
  RankGoals goals_;
  RankedArms common_arms_;
  TemporaryFolder notes_folder_;
  std::list<Begun> begun_;
  std::vector<bool> running_;  // by alternative: it has neither failed nor skipped itself
  std::size_t comparisons_ = 0;
  Clock::time_point began_at_ = Clock::now();
  Seconds not_measuring_{};  // building, describing and linking
  Ending ending_ = Ending::interrupted;
  std::int64_t cpu_before_ns_ = 0;
  LoadMonitor load_;
  ProgressLine line_;
  bool has_announced_extension_ = false;
};

}  // namespace assay
