#pragma once

#include <utility>

#include "evidence/gate/pairing_choice.hpp"
#include "harness/runner/adapters/adapter.hpp"
#include "harness/runner/layout_source.hpp"
#include "harness/runner/pacer.hpp"
#include "harness/runner/pairings/pair_run.hpp"
#include "harness/runner/progress.hpp"

namespace assay {

// Some programs cannot bear being stopped. One that fails by itself will do so again when it runs alone.
struct RelayFailure {
  std::string message;
};

// What an experiment adds to the observations of its case.
struct ExperimentResult {
  ExperimentLog log;
  std::optional<Failure> failure;
  std::optional<Failure> profiling_failure;
  PerArm<std::optional<TimelineLog>> timelines;
  PerArm<std::optional<Profile>> profiles;
};

// The workload stands in the way of what the plan asks. The caller puts the obstacle into words, after
// `lead`.
struct Obstructed {
  std::string lead;
  Obstacle obstacle;
};

// Whether its metric depends on addresses: counts and sizes do not.
bool is_moved_by_layout(const Plan& plan);

// `asked`, less what cannot be done together.
Plan runnable_plan(Plan asked);

// One case's experiment: calibration, warm-ups, then pairs until the pacer stops. Whatever happens to the
// workload ends up in the result, not in an exception.
class ExperimentRun {
 public:
  // Called after each pair with the CPU time that the workload's processes have used.
  using PairListener = std::function<void(std::int64_t workload_cpu_ns)>;

  // `facts` holds the workload, a runnable plan, the host and the builds. `workspace` must outlive this.
  // `layouts` is null if the programs are to run as they are. Throws Error if the plan asks for what this
  // machine cannot do.
  ExperimentRun(Workspace& workspace, Instruments instruments, Observations facts,
                std::unique_ptr<LayoutSource> layouts = nullptr);
  ExperimentRun(const ExperimentRun&) = delete;
  ExperimentRun& operator=(const ExperimentRun&) = delete;

  // Measures until the experiment ends or has used its allowance. Throws Obstructed or Error if the plan does
  // not suit the workload, and CaseSkipped.
  void measure(const Allowance& allowance, const PairListener& listener);

  // For a caller that paces a comparison: runs a pair or a check, and more while `goes_on` says so. A pause
  // ends the log as `time_up`. Returns false once the experiment can go no further. Throws as `measure` does.
  bool measure_while(const std::function<bool()>& goes_on, Restarts restarts, const PairListener& listener);

  // After restarted loops were abandoned: the arms whose own time per call was the cause.
  PerArm<bool> arms_whose_calls_differ() const { return calls_differ_; }

  // The facts with the pairs so far, for the gate to assess.
  const Observations& so_far() const { return so_far_; }
  std::int64_t workload_cpu_ns() const {
    return runners_.reference.used_cpu_ns() + runners_.subject.used_cpu_ns();
  }

  // The first warm-up of a comparison shows which of these each arm opens.
  void watch(std::vector<std::string> files) { watched_ = std::move(files); }
  // What it showed, once. The loader is asked only about a CMake target, since asking puts variables into the
  // environment that a stranger's sandboxing program might trip over.
  std::optional<FileAudit> take_audit() { return std::exchange(audit_, {}); }

  // Profiles both arms of a comparison that shows a change, and hands everything over. Nothing may follow.
  // `spare_time` is what a suite with a deadline can give to that.
  ExperimentResult finish(std::optional<Seconds> spare_time = {});

 private:
  // True if `goes_on` paused it.
  bool measure_pairs(const Allowance& allowance, const PairListener& listener,
                     const std::function<bool()>& goes_on = {});
  void prepare();
  void warm_up();
  void begin_with(Loops loops);
  void choose_turn_length();
  void check_unbroken(Pairing pairing);
  void run_check(const PairOrder& order, std::vector<Pair>& checks);
  void abandon_restarts();
  void follow(const Decision& decision, const Allowance& allowance);
  void run_next(NextPair next);
  void run_and_keep(const PairOrder& order, std::vector<Pair>& pairs);
  void note_failure(const WorkloadFailure& failure);
  void abandon();
  PairOrder order_for(Pairing pairing, Length length, Arm first) const;

  // In layout_runs.cpp.
  void use_variant(Variant variant);
  void link_apart(const std::function<void()>& link);
  void begin_in_layouts();
  void move_to_layout_for(Pairing pairing);
  void check_as_built();
  void move_to_layout_for_profile(const Experiment& result);

  // In profile_runs.cpp.
  struct CausalTimes {
    Seconds undelayed;
    Seconds experiments;
  };
  static CausalTimes split_causal_time(Seconds whole);
  void add_profiler(Arm arm, bool is_untimed = false);
  bool profiles_have_enough() const;
  bool run_for_profile(const std::function<void()>& run_processes);
  void run_causal_experiments(Seconds time, std::optional<std::int64_t> processes,
                              const PairListener& listener);
  // `is_done` is asked after each pair, with the time spent. False if it was interrupted.
  bool profile_afterwards(std::vector<Arm> arms, Pairing pairing,
                          const std::function<bool(Seconds)>& is_done);
  void sample_change(Pairing pairing, Seconds time);
  void profile_comparison(std::optional<Seconds> spare_time);
  std::optional<Profile> finish_profile(Profiler& profiler);

  Observations so_far_;  // only its log and its failures change
  const Plan& plan_;
  ExperimentLog& log_;
  Instruments instruments_;
  ArmRunners runners_;
  std::unique_ptr<Adapter> adapter_;
  CaseSetup setup_;
  std::vector<Arm> arms_;  // those that still run
  PerArm<std::unique_ptr<Profiler>> profilers_;
  std::vector<std::string> watched_;
  std::optional<FileAudit> audit_;
  std::unique_ptr<LayoutSource> layouts_;
  std::optional<int> layout_;    // of the runners' programs
  std::int64_t linking_ns_ = 0;  // which is no part of the log's duration
  std::int64_t duration_at_link_ns_ = 0;
  std::optional<Pacer> pacer_;
  PerArm<bool> calls_differ_;
  Progress progress_;
  std::int64_t causal_processes_ = 0;
};

}  // namespace assay
