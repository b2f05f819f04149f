#include "harness/os/launcher/descendants.hpp"

#include <dirent.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "harness/os/proc_files.hpp"

namespace assay::launcher {
namespace {

// Returns whether any could be killed: a setuid child cannot.
bool kill_children() {
  DIR* processes = ::opendir("/proc");
  if (processes == nullptr) return false;
  bool killed = false;
  while (const dirent* entry = ::readdir(processes)) {
    const pid_t pid = std::atoi(entry->d_name);
    if (pid > 0 && parent_of(pid) == ::getpid() && ::kill(pid, SIGKILL) == 0) killed = true;
  }
  ::closedir(processes);
  return killed;
}

}  // namespace

void end_descendants() {
  // The children of a killed process become ours, and are found on the next round.
  for (pid_t reaped = 0; (reaped = ::waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (reaped > 0) continue;
    if (!kill_children()) return;
    ::waitpid(-1, nullptr, 0);
  }
}

}  // namespace assay::launcher
