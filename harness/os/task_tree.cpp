#include "harness/os/task_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "evidence/base/files.hpp"
#include "harness/guest/wire/clock.hpp"

namespace assay {
namespace {

// The last number in a file of /proc; 0 if there is none.
pid_t last_number_in(const char* path) {
  const auto text = read_start_of(path);
  const char* space = std::strrchr(text.data(), ' ');
  return std::atoi(space != nullptr ? space : text.data());
}

// How often the task has given up its CPU of its own accord.
std::optional<std::int64_t> sleeps_of(pid_t id) {
  constexpr std::string_view kLabel = "\nvoluntary_ctxt_switches:";
  const std::string status = try_read_file(fmt::format("/proc/{0}/task/{0}/status", id)).value_or("");
  const auto label = status.rfind(kLabel);
  if (label == std::string::npos) return std::nullopt;
  return std::atoll(status.c_str() + label + kLabel.size());
}

// The kernel gives out the ids of processes and threads in turn, so new tasks are found without a search.
pid_t last_task_id() { return last_number_in("/proc/loadavg"); }

}  // namespace

TaskTree::TaskTree(pid_t root) : root_(root), last_id_(last_task_id()) {}

bool TaskTree::consider(pid_t id) {
  const auto status = status_of(id);
  if (status && (status->parent == root_ || tasks_.contains(status->parent))) tasks_.try_emplace(id);
  return status.has_value();
}

void TaskTree::find_new_tasks() {
  constexpr int kMostLooks = 8;
  static const pid_t highest_id = last_number_in("/proc/sys/kernel/pid_max");
  for (const pid_t last = last_task_id(); last > 0 && last_id_ != last;) {
    last_id_ = last_id_ > last && last_id_ >= highest_id ? 1 : last_id_ + 1;
    unborn_[last_id_] = 0;
  }
  for (auto entry = unborn_.begin(); entry != unborn_.end();)
    entry = consider(entry->first) || ++entry->second == kMostLooks ? unborn_.erase(entry) : std::next(entry);
}

bool TaskTree::refresh(pid_t id, Task& task) {
  const auto status = status_of(id);
  task.state = status ? status->state : 'X';
  if (status) task.group = status->group;
  return task.state != 'X';
}

bool TaskTree::is_busy() {
  find_new_tasks();
  for (auto& [id, task] : tasks_) task.was_runnable = refresh(id, task) && task.state == 'R';
  return std::ranges::any_of(tasks_, [](const auto& entry) { return entry.second.was_runnable; });
}

std::vector<pid_t> TaskTree::ids() {
  find_new_tasks();
  std::vector<pid_t> ids;
  for (auto& [id, task] : tasks_) {
    if (refresh(id, task)) ids.push_back(id);
  }
  return ids;
}

void TaskTree::stop_group(pid_t group) {
  // A process is in its parent's group until just after it was made.
  if (group <= 1 || group == root_ || std::ranges::count(stopped_groups_, group) > 0) return;
  groups_.try_emplace(group, group);
  stopped_groups_.push_back(group);
  ::kill(-group, SIGSTOP);
}

void TaskTree::begin_stop() {
  for (const auto& entry : tasks_) stop_group(entry.second.group);
  signalled_at_ns_ = read_clock(CLOCK_MONOTONIC);
}

TaskTree::Stop TaskTree::await_stop() {
  // A task of another user cannot be stopped.
  constexpr std::int64_t kLongestWaitNs = 1'000'000'000;
  std::map<pid_t, std::int64_t> last_seen_running_ns;
  for (bool is_running = true; is_running;) {
    is_running = false;
    find_new_tasks();
    const std::int64_t waited_ns = read_clock(CLOCK_MONOTONIC) - signalled_at_ns_;
    for (auto& [id, task] : tasks_) {
      if (!refresh(id, task)) continue;
      stop_group(task.group);
      if (task.state != 'R') continue;
      last_seen_running_ns[id] = waited_ns;
      is_running = waited_ns < kLongestWaitNs;
    }
    // The straggler may need this very CPU.
    if (is_running) std::this_thread::sleep_for(std::chrono::microseconds(1));
  }

  Stop stop;
  for (auto& [id, task] : tasks_) {
    stop.holds_any |= task.state != 'X' && task.state != 'Z';
    stop.tasks.emplace_back(take_turn_of(id, task)).late_ns = last_seen_running_ns[id];
  }
  std::erase_if(tasks_, [](const auto& entry) { return entry.second.state == 'X'; });
  return stop;
}

TaskTurn TaskTree::take_turn_of(pid_t id, Task& task) {
  constexpr std::int64_t kMostForSignalsNs = 60'000;
  const TaskTimes before = std::exchange(task.total, times_of(id).value_or(task.total));
  const std::int64_t sleeps_before = std::exchange(task.sleeps, sleeps_of(id).value_or(task.sleeps));
  TaskTurn turn{.running_ns = task.total.running_ns - before.running_ns,
                .queued_ns = task.total.queued_ns - before.queued_ns,
                .sleeps = std::max<std::int64_t>(task.sleeps - sleeps_before - 1, 0)};  // stopping is one
  const bool is_stopped_at_work = task.was_runnable && task.state == 'T';
  // A task that has just been made or woken may not have had a CPU yet.
  const bool got_work = is_stopped_at_work && (task.is_new || turn.sleeps > 0);
  turn.had_work = task.has_work || got_work || turn.running_ns > kMostForSignalsNs;
  turn.had_work_throughout = task.has_work && is_stopped_at_work && task.sleeps == sleeps_before + 1;
  task.has_work = turn.had_work && task.was_runnable;
  task.is_new = false;
  return turn;
}

void TaskTree::forget_times() {
  find_new_tasks();
  for (auto& [id, task] : tasks_) take_turn_of(id, task);
}

void TaskTree::resume() {
  for (const pid_t group : std::exchange(stopped_groups_, {})) {
    if (::kill(-group, SIGCONT) != 0) groups_.erase(group);
  }
}

}  // namespace assay
