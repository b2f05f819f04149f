#pragma once

#include <utility>

#include "harness/runner/pacer.hpp"
#include "harness/runner/pairings/pairings.hpp"
#include "harness/runner/progress_line.hpp"

namespace assay {

// One case's experiment: calibration, warm-ups, then pairs until the pacer stops. Whatever happens to the
// workload ends up in the observations, not in an exception.
class ExperimentRun {
 public:
  // Called after each pair with the CPU time that the workload's processes have used.
  using PairListener = std::function<void(std::int64_t workload_cpu_ns)>;

  // `observations` holds the workload, plan and host; it and `stage` must outlive this. Throws Error if the
  // plan asks for what this machine cannot do.
  ExperimentRun(Stage& stage, Observations& observations);

  // Measures until the experiment ends or has taken `time` in all; see Pacer::next. Throws Error if the plan
  // does not suit the workload, and CaseSkipped.
  void measure(std::optional<Seconds> time, const PairListener& listener);

  // Profiles both arms of a comparison that shows a change, and hands over every profile.
  void finish();

  std::int64_t workload_cpu_ns() const { return rig_.used_cpu_ns(); }

  // What the arms of a comparison opened with dlopen in the first warm-up. Only a CMake target's are looked
  // for, since asking puts variables into the environment that a stranger's sandboxing program might trip
  // over.
  OpenedLibraries take_opened_libraries() { return std::exchange(opened_libraries_, {}); }

 private:
  void measure_pairs(std::optional<Seconds> time, const PairListener& listener);
  void prepare();
  void warm_up();
  void choose_turn_length();
  void run_and_keep(const PairOrder& order, std::vector<Pair>& pairs);
  void note_failure(const WorkloadFailure& failure);
  void add_profiler(Arm arm);
  PairOrder order_for(Pairing pairing, Length length, Arm first) const;
  void require_same_output() const;
  void announce_extension();
  void show_progress();

  // In profile_runs.cpp.
  struct CausalTimes {
    Seconds undelayed;
    Seconds experiments;
  };
  static CausalTimes split_causal_time(Seconds whole);
  bool run_for_profile(const std::function<void()>& run_processes);
  void run_causal_experiments(Seconds time, const PairListener& listener);
  void profile_afterwards(std::vector<Arm> arms, Pairing pairing, Seconds time);
  void profile_comparison();

  Observations& observations_;
  ExperimentLog& log_;
  Rig rig_;
  CaseSetup setup_;
  std::vector<Arm> arms_;  // those that still run
  std::map<Arm, std::unique_ptr<Profiler>> profilers_;
  OpenedLibraries opened_libraries_;
  std::optional<Pacer> pacer_;
  ProgressLine progress_;
  std::int64_t causal_processes_ = 0;
  bool announced_extension_ = false;
};

}  // namespace assay
