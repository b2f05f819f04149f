#include "harness/os/turn_account.hpp"

#include <algorithm>
#include <cmath>

namespace assay {
namespace {

// The part of the turn in which the task had work and no CPU.
std::int64_t lost_by(const TaskTurn& task, std::int64_t turn_ns, std::int64_t overrun_ns) {
  // Waking a thread takes up to this long on an idle machine too. That is the workload's own cost.
  constexpr std::int64_t kWakeUpNs = 50'000;
  const std::int64_t off_cpu_ns = turn_ns - task.running_ns;
  // This also holds what the scheduler does not count, such as the time that a hypervisor took.
  if (task.had_work_throughout) return off_cpu_ns;
  const std::int64_t after_turn_ns = std::max<std::int64_t>(task.late_ns - overrun_ns, 0);
  return std::clamp<std::int64_t>(task.queued_ns - after_turn_ns - task.sleeps * kWakeUpNs, 0, off_cpu_ns);
}

}  // namespace

TurnAccount account_for_turn(std::int64_t signalled_ns, std::span<const TaskTurn> tasks, int cores) {
  TurnAccount account;
  for (const TaskTurn& task : tasks) {
    account.overrun_ns =
        std::max({account.overrun_ns, task.late_ns - task.queued_ns, task.running_ns - signalled_ns});
  }
  const std::int64_t turn_ns = signalled_ns + account.overrun_ns;
  if (turn_ns <= 0) return account;
  double lost_ns = 0;
  double demand_ns = 0;
  for (const TaskTurn& task : tasks) {
    if (!task.had_work) continue;
    const std::int64_t own_loss_ns = lost_by(task, turn_ns, account.overrun_ns);
    lost_ns += own_loss_ns;
    demand_ns += task.running_ns + own_loss_ns;
    account.starves_a_task |= own_loss_ns > turn_ns * 3 / 4;
  }
  // Tasks beyond the cores would have queued anyway, and cannot make up for lost time.
  const double turn = turn_ns;
  const double width = std::clamp<double>(demand_ns / turn, 1, cores);
  const double surplus_ns = std::max(demand_ns - cores * turn, 0.0);
  account.displaced_ns = std::llround(std::clamp((lost_ns - surplus_ns) / width, 0.0, turn));
  return account;
}

}  // namespace assay
