#include "harness/runner/adapters/adapter.hpp"

#include "evidence/gate/measure.hpp"

namespace assay {

std::unique_ptr<Adapter> make_adapter(const WorkloadFacts& workload) {
  // In the order of WorkloadKind.
  constexpr std::array kMakers{make_command_adapter, make_gbench_adapter, make_callable_adapter,
                               make_library_adapter, make_library_adapter};
  return kMakers.at(static_cast<std::size_t>(workload.kind))(workload);
}

Process run_trial(ArmRunner& runner, const Launch& launch, const std::function<void()>& meanwhile) {
  runner.set_up();
  runner.start(launch);
  if (meanwhile) meanwhile();
  Process process = runner.await_exit();
  runner.clean_up();
  return process;
}

void run_listing(ArmRunner& runner, const Launch& launch) {
  try {
    run_trial(runner, launch);
  } catch (...) {
    runner.abandon();
    throw;
  }
}

Turn turn_of(const protocol::Report& report) {
  return {report.calls, report.wall_ns, report.cpu_ns, report.waits};
}

void learn_call_cost(const protocol::Report& report, Pace& pace) {
  const double calls = std::max<std::int64_t>(report.calls, 1);
  pace.call_ns = own_time_ns(turn_of(report)) / calls;
  pace.cost_ns = pace.call_ns + report.untimed_ns / calls;
  pace.has_other_threads = report.other_threads_cpu_ns > report.cpu_ns / 10;
}

std::int64_t rounded_count(std::int64_t count) {
  std::int64_t step = 1;
  while (count > 10 * step) step *= 10;
  return (count + step - 1) / step * step;
}

Pace slower_pace(Pace one, const Pace& other) {
  for (const auto time : {&Pace::call_ns, &Pace::cost_ns, &Pace::process_setup_ns, &Pace::turn_setup_ns})
    one.*time = std::max(one.*time, other.*time);
  one.has_other_threads |= other.has_other_threads;
  one.times_batches |= other.times_batches;
  one.makes_first_call_apart |= other.makes_first_call_apart;
  if (other.calls_per_process) one.calls_per_process = other.calls_per_process;
  if (other.turns) one.turns = other.turns;
  return one;
}

void set_paces(const PerArm<Pace>& paces, std::span<const Arm> arms, Calibration& calibration) {
  calibration.pace = {};
  for (const Arm arm : arms) calibration.pace = slower_pace(calibration.pace, paces[arm]);
  if (arms.size() == kArms.size()) calibration.own_paces = paces;
}

}  // namespace assay
