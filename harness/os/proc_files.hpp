// What /proc says of a task. Header-only and without allocation, for the launcher too.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <optional>

namespace assay {

// NUL-terminated; empty if the file cannot be read.
inline std::array<char, 256> read_start_of(const char* path) {
  std::array<char, 256> text{};
  const int file = ::open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return text;
  if (::read(file, text.data(), text.size() - 1) < 0) text[0] = '\0';
  ::close(file);
  return text;
}

// The same for a file about one thread, where /proc/<id>/<name> would sum up its process. A process has the
// id of its first thread.
inline std::array<char, 256> read_task_file(pid_t id, const char* name) {
  std::array<char, 64> path{};
  std::snprintf(path.data(), path.size(), "/proc/%d/task/%d/%s", id, id, name);
  return read_start_of(path.data());
}

struct TaskStatus {
  char state = 0;
  pid_t parent = 0;  // of its process
  pid_t group = 0;
};

// Nothing if the task has gone.
inline std::optional<TaskStatus> status_of(pid_t id) {
  // The line is "id (name) state parent group ...", and the name may hold anything.
  const auto stat = read_task_file(id, "stat");
  const char* name_end = std::strrchr(stat.data(), ')');
  TaskStatus status;
  if (name_end == nullptr ||
      std::sscanf(name_end, ") %c %d %d", &status.state, &status.parent, &status.group) != 3)
    return std::nullopt;
  return status;
}

// 0 if the process has gone, or has no parent.
inline pid_t parent_of(pid_t pid) { return status_of(pid).value_or(TaskStatus{}).parent; }

// What the scheduler did with some tasks over a stretch of time.
struct TaskTimes {
  std::int64_t running_ns = 0;
  std::int64_t queued_ns = 0;
  std::int64_t arrivals = 0;  // on a CPU
};

// Since the task began. Readable until it is reaped.
inline std::optional<TaskTimes> times_of(pid_t id) {
  TaskTimes times;
  if (std::sscanf(read_task_file(id, "schedstat").data(), "%" SCNd64 " %" SCNd64 " %" SCNd64,
                  &times.running_ns, &times.queued_ns, &times.arrivals) != 3)
    return std::nullopt;
  return times;
}

}  // namespace assay
