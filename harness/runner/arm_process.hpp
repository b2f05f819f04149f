#pragma once

#include "evidence/observation/observations.hpp"
#include "harness/profilers/profiler.hpp"
#include "harness/profilers/timeline/timeline_collector.hpp"
#include "harness/runner/adapters/adapter.hpp"
#include "harness/runner/output_metric.hpp"

namespace assay {

// What all of one case's processes have in common.
struct CaseSetup {
  std::unique_ptr<Adapter> adapter;
  Calibration calibration;
  std::optional<OutputPattern> output_pattern;
  protocol::Counter counter = protocol::Counter::none;
  bool read_scheduler_times = false;
  std::vector<std::string> needed_values;       // a process that lacks one of these has measured nothing
  std::unique_ptr<TimelineCollector> timeline;  // null while instructions are counted
};

// One arm's process in one pair, from its launch to its observation. Methods throw WorkloadFailure.
class ArmProcess {
 public:
  // `profiler` may be null.
  ArmProcess(Rig& rig, const CaseSetup& setup, Arm arm, const Shape& shape, Pairing pairing,
             Profiler* profiler);
  ArmProcess(const ArmProcess&) = delete;
  ArmProcess& operator=(const ArmProcess&) = delete;

  Launch& launch() { return launch_; }

  void set_up() { rig_.set_up(arm_); }
  // For a benchmark or callable, returns once its own set-up is done.
  void start();

  // Turns are numbered from 0, and warm-up turns below it. `cpu` is where to take it; negative means
  // anywhere.
  void order_turn(std::int64_t turn, int cpu);
  void await_turn();
  // Lets a benchmark or callable run to its end.
  void release();

  // Waits for the end. A warm-up is not handed to the profiler.
  Process finish(bool is_warm_up);

 private:
  void hand_to_profiler(Process& process);
  void collect_timeline(bool is_warm_up, Process& process);
  void add_values(Process& process) const;

  Rig& rig_;
  const CaseSetup& setup_;
  Arm arm_;
  Shape shape_;
  Pairing pairing_;
  Profiler* profiler_;
  Launch launch_;
  Process timed_;  // what the turns reported
  bool in_warm_up_turn_ = false;
  bool ended_early_ = false;
  std::int64_t warm_up_failures_ = 0;
  std::int64_t instructions_ = 0;
  std::optional<double> captured_;
};

}  // namespace assay
