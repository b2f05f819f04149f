#include "harness/runner/pairings/pairings.hpp"

#include <algorithm>

#include "evidence/gate/schedule.hpp"
#include "harness/os/cpu_pin.hpp"
#include "harness/os/metronome.hpp"
#include "harness/runner/loader_log.hpp"

namespace assay {
namespace {

class PairRun {
 public:
  PairRun(Rig& rig, const CaseSetup& setup, const PairOrder& order, Pair& pair)
      : stage_(rig.stage()),
        order_(order),
        pair_(pair),
        by_turns_(setup.calibration.timing == Timing::turns) {
    const Pace& pace = setup.calibration.pace;
    shape_ = setup.counter != protocol::Counter::none ? counting_shape(pace)
                                                      : shape_for(pace, order.pairing, order.length);
    for (const Arm arm : {order.first, other(order.first)}) {
      if (std::find(order.arms.begin(), order.arms.end(), arm) == order.arms.end()) continue;
      const auto profiler = order.profilers.find(arm);
      processes_.try_emplace(arm, rig, setup, arm, shape_, order.pairing,
                             profiler == order.profilers.end() ? nullptr : profiler->second);
      arms_.push_back(arm);
      if (order.opened_libraries != nullptr) ask_for_loader_log(loader_log(arm), process(arm).launch());
    }
    if (arms_.size() == 2) equalise(process(Arm::reference).launch(), process(Arm::subject).launch());
  }

  void run() {
    if (order_.pairing == Pairing::alternate) return alternate();
    for (const Arm arm : arms_) process(arm).set_up();
    if (by_turns_) {
      for (const Arm arm : arms_) process(arm).start();  // each one's own set-up runs alone, and on any CPU
      order_.pairing == Pairing::lockstep ? take_turns() : share_turns();
      for (const Arm arm : arms_) process(arm).release();
    } else {
      start_commands_together();
    }
    for (const Arm arm : arms_) pair_[arm] = process(arm).finish(order_.is_warm_up);
  }

 private:
  ArmProcess& process(Arm arm) { return processes_.at(arm); }
  fs::path loader_log(Arm arm) const { return stage_.results(arm) / "loader"; }

  void take_turn(Arm arm, std::int64_t turn, int cpu) {
    process(arm).order_turn(turn, cpu);
    process(arm).await_turn();
  }

  void alternate() {
    for (const Arm arm : arms_) {
      process(arm).set_up();
      process(arm).start();
      for (auto turn = -shape_.warmup_turns; by_turns_ && turn < shape_.turns(); ++turn)
        take_turn(arm, turn, -1);
      process(arm).release();
      pair_[arm] = process(arm).finish(order_.is_warm_up);
      if (order_.opened_libraries != nullptr)
        (*order_.opened_libraries)[arm] = libraries_in_loader_log(loader_log(arm), process(arm).launch());
    }
  }

  // The runner joins the arms on their core, so that the core never idles between turns.
  void take_turns() {
    const CpuPin pin;
    for (auto turn = -shape_.warmup_turns; turn < shape_.turns(); ++turn) {
      const Arm first = turn < 0 ? order_.first : first_in_round(order_.seed, order_.index, turn);
      take_turn(first, turn, pin.cpu());
      take_turn(other(first), turn, pin.cpu());
    }
  }

  // A duet of benchmarks or callables: the timed parts start together, however long each took to set up.
  void share_turns() {
    const int cpu = metronome_.emplace().cpu();
    for (auto turn = -shape_.warmup_turns; turn < shape_.turns(); ++turn) {
      for (const Arm arm : arms_) process(arm).order_turn(turn, cpu);
      for (const Arm arm : arms_) process(arm).await_turn();
    }
  }

  void start_commands_together() {
    const int cpu = metronome_.emplace().cpu();
    for (const Arm arm : arms_) {
      process(arm).launch().cpu = cpu;
      process(arm).start();
    }
  }

  const Stage& stage_;
  const PairOrder& order_;
  Pair& pair_;
  bool by_turns_;
  Shape shape_;
  std::vector<Arm> arms_;  // in the order that they start
  std::map<Arm, ArmProcess> processes_;
  std::optional<Metronome> metronome_;  // in a duet
};

}  // namespace

void run_pair(Rig& rig, const CaseSetup& setup, const PairOrder& order, Pair& pair) {
  pair = {order.pairing, order.first};
  PairRun run(rig, setup, order, pair);
  try {
    run.run();
  } catch (...) {
    rig.abandon();
    throw;
  }
}

}  // namespace assay
