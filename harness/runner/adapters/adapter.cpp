#include "harness/runner/adapters/adapter.hpp"

#include "evidence/gate/measure.hpp"

namespace assay {

std::unique_ptr<Adapter> make_adapter(const WorkloadFacts& workload) {
  // In the order of WorkloadKind.
  constexpr std::array kMakers{make_command_adapter, make_gbench_adapter, make_callable_adapter};
  return kMakers[static_cast<std::size_t>(workload.kind)](workload);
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
}

Pace slower_pace(const Pace& one, const Pace& other) {
  return {std::max(one.call_ns, other.call_ns),
          std::max(one.cost_ns, other.cost_ns),
          std::max(one.process_setup_ns, other.process_setup_ns),
          std::max(one.turn_setup_ns, other.turn_setup_ns),
          one.times_batches || other.times_batches,
          other.calls_per_process ? other.calls_per_process : one.calls_per_process,
          other.calls_per_turn ? other.calls_per_turn : one.calls_per_turn,
          other.turns ? other.turns : one.turns};
}

}  // namespace assay
