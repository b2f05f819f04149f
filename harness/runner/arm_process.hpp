#pragma once

#include "harness/runner/arm_runner.hpp"
#include "harness/runner/instruments.hpp"
#include "harness/runner/output_metric.hpp"
#include "harness/runner/shape.hpp"

namespace assay {

class Adapter;

// What all of one case's processes have in common.
struct CaseSetup {
  const Adapter* adapter = nullptr;
  Calibration calibration;
  std::optional<OutputPattern> output_pattern;
  protocol::Counter counter = protocol::Counter::none;
  bool read_scheduler_times = false;
  std::vector<Metric> needed_values;            // a process that lacks one of these has measured nothing
  std::unique_ptr<TimelineCollector> timeline;  // null while instructions are counted
};

// One arm's process in one pair, from its launch to its observation. Methods throw WorkloadFailure.
class ArmProcess {
 public:
  // `profiler` may be null.
  ArmProcess(ArmRunner& runner, const CaseSetup& setup, const Shape& shape, Pairing pairing,
             Profiler* profiler);
  ArmProcess(const ArmProcess&) = delete;
  ArmProcess& operator=(const ArmProcess&) = delete;

  Arm arm() const { return runner_.arm(); }
  Launch& launch() { return launch_; }
  const ArmRunner& runner() const { return runner_; }

  void set_up() { runner_.set_up(); }
  // For a benchmark or callable, returns once its own set-up is done.
  void start();

  // Turns are numbered from 0, and warm-up turns below it. `cpu` is where to take it; negative means
  // anywhere. A process sits out a turn that it does not have.
  void order_turn(std::int64_t turn, int cpu);
  void sit_out_turn() { sits_out_turn_ = true; }
  void await_turn();
  double last_turn_ns() const;  // 0 before the first
  std::int64_t first_turn() const { return -shape_.warmup_turns; }
  // Whether there is a turn of that number to take.
  bool has_turn(std::int64_t turn) const;
  // Both of these.
  void take_turn(std::int64_t turn, int cpu);
  // Lets a benchmark that its library times run to the start of its next loop, or else to its end.
  void order_next_loop(int cpu);
  void await_next_loop();
  // Whether awaiting the last order, or the end of a process that takes none, would return at once.
  bool has_answered() const;
  // Whether it ended in place of an answer.
  bool has_ended() const { return has_ended_; }
  // A leg is what a relay ran of it for one order.
  void note_relay_leg(RelayTimes times) { relay_legs_.push_back(times); }
  // Lets a benchmark or callable run to its end.
  void release();

  // Waits for the end. A warm-up is not handed to the profiler.
  Process finish(bool is_warm_up);

 private:
  const Pace& pace() const { return setup_.calibration.pace_of(arm()); }
  void make_first_call();
  void hand_to_profiler(Process& process);
  void collect_timeline(bool is_warm_up, Process& process);
  void add_values(Process& process) const;

  ArmRunner& runner_;
  const CaseSetup& setup_;
  Shape shape_;
  bool is_solo_;
  Profiler* profiler_;
  Launch launch_;
  Process timed_;  // what the turns reported
  bool in_warm_up_turn_ = false;
  bool sits_out_turn_ = false;
  bool has_ended_ = false;
  bool waits_at_loops_ = false;
  std::int64_t warm_up_failures_ = 0;
  std::int64_t instructions_ = 0;
  std::int64_t counted_calls_ = 0;  // in the turns that the probe and the counter saw
  std::int64_t cpu_ns_ = 0;
  std::vector<RelayTimes> relay_legs_;
  OutputValue captured_;
};

}  // namespace assay
