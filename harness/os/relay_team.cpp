#include "harness/os/relay_team.hpp"

#include <algorithm>
#include <cmath>

namespace assay {

std::int64_t displaced_ns(std::int64_t turn_ns, const TaskTimes& tasks, int cores) {
  // Waking a thread takes up to this long on an idle machine too. That is the workload's own cost.
  constexpr std::int64_t kWakeUpNs = 50'000;
  const double queued_ns = std::max<std::int64_t>(tasks.queued_ns - tasks.arrivals * kWakeUpNs, 0);
  if (turn_ns <= 0 || queued_ns == 0) return 0;
  // Tasks beyond the cores would have queued anyway, and cannot make up for lost time.
  const double turn = turn_ns;
  const double demand_ns = tasks.running_ns + tasks.queued_ns;
  const double width = std::clamp<double>(demand_ns / turn, 1, cores);
  const double surplus_ns = std::max(demand_ns - cores * turn, 0.0);
  return std::llround(std::clamp((queued_ns - surplus_ns) / width, 0.0, turn));
}

RelayTeam::RelayTeam(Launcher& launcher, const fs::path& clock_file, Environment& environment, int cores)
    : launcher_(launcher), cores_(cores), tree_(launcher.pid()), clock_(clock_file, environment) {}

void RelayTeam::resume() {
  if (overrun_ns_) {
    clock_.resume(*std::exchange(overrun_ns_, std::nullopt));
  } else {
    tree_.forget_times();  // they ran freely, in no turn
  }
  turn_began_at_ = Clock::now();
  tree_.resume();
}

void RelayTeam::stop() {
  tree_.begin_stop();
  clock_.stop();
  auto turn_ns = static_cast<std::int64_t>(nanoseconds_since(turn_began_at_));
  const TaskTree::Stop stop = tree_.await_stop();
  turn_ns += stop.overrun_ns;
  ++times_.stops;
  times_.turns_ns += turn_ns;
  times_.displaced_ns += displaced_ns(turn_ns, stop.times, cores_);
  overrun_ns_ = stop.overrun_ns;
  if (!stop.holds_any) launcher_.await_exit();
}

bool RelayTeam::finish_turn(Clock::duration length, Seconds longest_wait,
                            const std::function<bool()>& is_done) {
  for (auto end = turn_began_at_ + length; !is_done();) {
    launcher_.wait_until(end);
    if (Clock::now() < end) continue;
    if (tree_.is_busy()) break;
    if (end - turn_began_at_ > longest_wait) return false;
    end = Clock::now() + length;
  }
  if (launcher_.running()) stop();
  return true;
}

RelayTimes RelayTeam::take_times() {
  times_.stopped_ns = clock_.lag_ns() - std::exchange(taken_lag_ns_, clock_.lag_ns());
  return std::exchange(times_, {});
}

}  // namespace assay
