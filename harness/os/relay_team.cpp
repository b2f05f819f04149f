#include "harness/os/relay_team.hpp"

#include <sched.h>

namespace assay {
namespace {

// The scheduler takes the waker's CPU for a busy one, so two threads that share another would go on sharing
// it, turn after turn, while the waker's stood idle.
void move_to_next_cpu() {
  cpu_set_t allowed;
  const int own = ::sched_getcpu();
  if (own < 0 || ::sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  int next = (own + 1) % CPU_SETSIZE;
  while (!CPU_ISSET(next, &allowed)) next = (next + 1) % CPU_SETSIZE;
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(next, &only);
  ::sched_setaffinity(0, sizeof only, &only);
  ::sched_setaffinity(0, sizeof allowed, &allowed);
}

}  // namespace

RelayTeam::RelayTeam(Launcher& launcher, const fs::path& clock_file, Environment& environment, int cores)
    : launcher_(launcher), cores_(cores), tree_(launcher.pid()), clock_(clock_file, environment) {}

void RelayTeam::resume() {
  if (is_crowded_) move_to_next_cpu();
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
  const auto signalled_ns = static_cast<std::int64_t>(nanoseconds_since(turn_began_at_));
  const TaskTree::Stop stop = tree_.await_stop();
  const TurnAccount account = account_for_turn(signalled_ns, stop.tasks, cores_);
  ++times_.stops;
  times_.turns_ns += signalled_ns + account.overrun_ns;
  times_.displaced_ns += account.displaced_ns;
  overrun_ns_ = account.overrun_ns;
  is_crowded_ = account.starves_a_task && cores_ > 1;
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
