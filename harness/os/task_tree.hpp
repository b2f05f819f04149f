#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <vector>

#include "harness/os/kill_switch.hpp"
#include "harness/os/proc_files.hpp"
#include "harness/os/turn_account.hpp"

namespace assay {

// The threads of all processes that descend from one, whatever their process groups, to be stopped and
// continued together. All that it has ever stopped are killed when it is destroyed, or when Assay dies.
class TaskTree {
 public:
  // `root` is no part of the tree. Only what it starts from now on is.
  explicit TaskTree(pid_t root);

  // Whether any task is running, or would be if it had a CPU.
  bool is_busy();

  struct Stop {
    std::vector<TaskTurn> tasks;  // since the last stop
    bool holds_any = false;       // false if all have ended
  };
  // Signals them, without waiting.
  void begin_stop();
  // Waits until none is running.
  Stop await_stop();
  void resume();

  // Leaves what they have done so far out of the next stop's times.
  void forget_times();

  std::size_t tasks() const { return tasks_.size(); }
  // Of those that are alive now.
  std::vector<pid_t> ids();

 private:
  struct Task {
    pid_t group = 0;
    char state = 0;
    TaskTimes total;
    std::int64_t sleeps = 0;
    bool was_runnable = false;  // at the last look before a stop
    bool has_work = false;      // it was stopped in the middle of some
    bool is_new = true;         // it has not been stopped yet
  };

  void find_new_tasks();
  // Whether there is such a task.
  bool consider(pid_t id);
  // Whether it still lives.
  static bool refresh(pid_t id, Task& task);
  void stop_group(pid_t group);
  static TaskTurn take_turn_of(pid_t id, Task& task);

  pid_t root_;
  pid_t last_id_;
  std::map<pid_t, int> unborn_;  // ids that were given out, and how often their task was not there yet
  std::map<pid_t, Task> tasks_;
  std::map<pid_t, KillSwitch> groups_;
  std::vector<pid_t> stopped_groups_;
  std::int64_t signalled_at_ns_ = 0;
};

}  // namespace assay
