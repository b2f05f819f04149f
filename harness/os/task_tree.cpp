#include "harness/os/task_tree.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "harness/guest/wire/clock.hpp"

namespace assay {
namespace {

// The last number in a file of /proc; 0 if there is none.
pid_t last_number_in(const char* path) {
  const auto text = read_start_of(path);
  const char* space = std::strrchr(text.data(), ' ');
  return std::atoi(space != nullptr ? space : text.data());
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
  for (auto& [id, task] : tasks_) add_times(id, task, last_seen_running_ns[id], stop);
  std::erase_if(tasks_, [](const auto& entry) { return entry.second.state == 'X'; });
  return stop;
}

void TaskTree::add_times(pid_t id, Task& task, std::int64_t late_ns, Stop& stop) {
  constexpr std::int64_t kMostForSignalsNs = 60'000;
  const TaskTimes before = std::exchange(task.total, times_of(id).value_or(task.total));
  const std::int64_t running_ns = task.total.running_ns - before.running_ns;
  const std::int64_t queued_ns = task.total.queued_ns - before.queued_ns;
  stop.holds_any |= task.state != 'X' && task.state != 'Z';
  // After the signal it was either still queued, or at work.
  stop.overrun_ns = std::max(stop.overrun_ns, late_ns - queued_ns);
  // The signals wake sleeping tasks too, which lose nothing by queueing.
  const bool had_work = task.has_work || running_ns > kMostForSignalsNs;
  task.has_work = had_work && task.was_runnable;
  if (!had_work) return;
  stop.times.running_ns += running_ns;
  stop.times.queued_ns += std::max<std::int64_t>(queued_ns - late_ns, 0);
  // It got a CPU once to begin its turn, and perhaps once more to take the signal.
  const std::int64_t forced_arrivals = late_ns > 0 ? 2 : 1;
  stop.times.arrivals += std::max<std::int64_t>(task.total.arrivals - before.arrivals - forced_arrivals, 0);
}

void TaskTree::forget_times() {
  find_new_tasks();
  for (auto& [id, task] : tasks_) task.total = times_of(id).value_or(task.total);
}

void TaskTree::resume() {
  for (const pid_t group : std::exchange(stopped_groups_, {})) {
    if (::kill(-group, SIGCONT) != 0) groups_.erase(group);
  }
}

}  // namespace assay
