#pragma once

#include "evidence/observation/process.hpp"
#include "harness/os/launcher_client.hpp"
#include "harness/os/stopped_clock.hpp"
#include "harness/os/task_tree.hpp"

namespace assay {

// The next process of a launcher with all its descendants, run only in turns. Between turns they are stopped,
// and so are their clocks. Destroying this kills what is left of them.
class RelayTeam {
 public:
  // Comes before the process is started. `cores` is how many it may use.
  RelayTeam(Launcher& launcher, const fs::path& clock_file, Environment& environment, int cores);

  // Ends a stop, if any, and begins a turn.
  void resume();
  // Lets them run for `length` at least, or until `is_done`, and stops them. They are never stopped while all
  // of them wait, since the wait would then go by unseen. Returns false, without stopping them, once such a
  // wait has lasted `longest_wait`. Throws Interrupted.
  [[nodiscard]] bool finish_turn(Clock::duration length, Seconds longest_wait,
                                 const std::function<bool()>& is_done);

  std::size_t tasks() const { return tree_.tasks(); }
  // Since the last call.
  RelayTimes take_times();

 private:
  void stop();

  Launcher& launcher_;
  int cores_;
  TaskTree tree_;
  StoppedClock clock_;
  Clock::time_point turn_began_at_;
  std::optional<std::int64_t> overrun_ns_;  // present while they are stopped
  bool is_crowded_ = false;                 // a task starved in the last turn
  RelayTimes times_;
  std::int64_t taken_lag_ns_ = 0;
};

}  // namespace assay
