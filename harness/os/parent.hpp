#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>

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

// The same for /proc/<pid>/<name>.
inline std::array<char, 256> read_process_file(pid_t pid, const char* name) {
  std::array<char, 64> path{};
  std::snprintf(path.data(), path.size(), "/proc/%d/%s", pid, name);
  return read_start_of(path.data());
}

// 0 if the process has gone, or has no parent.
inline pid_t parent_of(pid_t pid) {
  // The line is "pid (name) state parent ...", and the name may hold anything.
  const auto stat = read_process_file(pid, "stat");
  const char* name_end = std::strrchr(stat.data(), ')');
  return name_end != nullptr && std::strlen(name_end) > 4 ? std::atoi(name_end + 4) : 0;
}

}  // namespace assay
