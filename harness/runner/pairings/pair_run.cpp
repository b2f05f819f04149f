#include "harness/runner/pairings/pair_run.hpp"

#include <sched.h>

#include <algorithm>

#include "evidence/gate/schedule.hpp"
#include "harness/os/open_watch.hpp"
#include "harness/runner/pairings/pairing_table.hpp"

namespace assay {

namespace {

std::int64_t cpu_ns_used_by(const ArmRunners& runners) {
  return runners.reference.used_cpu_ns() + runners.subject.used_cpu_ns();
}

}  // namespace

void run_pair(ArmRunners& runners, const CaseSetup& setup, const PairOrder& order, Pair& pair) {
  const auto loader_log = [&](Arm arm) { return runners[arm].results() / "loader"; };
  take_turn_among_jobs(order.need);
  const std::int64_t cpu_before_ns = cpu_ns_used_by(runners);
  pair = {.pairing = order.pairing, .first = order.first, .layout = order.layout};
  const Offsets offsets = offsets_of_pair(order.seed, order.index);
  // Each arm's launcher would otherwise keep to a core of its own, and that core's moods would be the arm's.
  const int first_cpu = ::sched_getcpu();

  PerArm<Shape> shapes = shapes_for(setup.calibration, order.pairing, order.length);
  const bool has_own_paces = setup.calibration.own_paces.has_value();
  const bool as_written = shapes.reference.as_written && shapes.subject.as_written;
  PendingPair pending{order, !has_own_paces && !as_written, has_own_paces && as_written,
                      setup.calibration.timing == Timing::turns};
  for (const Arm arm : {order.first, other(order.first)}) {
    if (std::find(order.arms.begin(), order.arms.end(), arm) == order.arms.end()) continue;
    if (order.two_cores) shapes[arm].shares_core = false;
    ArmProcess& process =
        pending.processes.emplace_back(runners[arm], setup, shapes[arm], order.pairing, order.profilers[arm]);
    process.launch().first_cpu = first_cpu;
    if (order.layout) shift_memory(process.launch(), offsets.stack, offsets.heap);
    if (order.audit != nullptr && order.audit->asks_loader)
      ask_for_loader_log(loader_log(arm), process.launch());
  }
  if (pending.processes.size() == 2)
    equalise(pending[Arm::reference].launch(), pending[Arm::subject].launch());
  OpenWatch watch(order.audit != nullptr ? order.audit->watched : std::vector<std::string>{});
  pending.finish = [&](ArmProcess& process) {
    const Arm arm = process.arm();
    pair[arm] = process.finish(order.is_warm_up);
    if (order.audit == nullptr) return;
    order.audit->opened[arm] = watch.take_opened();
    order.audit->libraries[arm] = libraries_in_loader_log(loader_log(arm), process.launch());
  };

  try {
    driver_of(order.pairing).drive(pending);
  } catch (...) {
    for (const Arm arm : kArms) runners[arm].abandon();
    throw;
  }
  if (Job* job = Job::current()) job->count_workload_cpu(cpu_ns_used_by(runners) - cpu_before_ns);
}

}  // namespace assay
