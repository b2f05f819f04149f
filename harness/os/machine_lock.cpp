#include "harness/os/machine_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstdlib>

#include "evidence/base/error.hpp"
#include "evidence/base/files.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/environment.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/os/proc_files.hpp"

namespace assay {
namespace {

constexpr const char* kHeldVariable = "ASSAY_LOCK_HELD";

// Opening another user's file in /tmp with O_CREAT is refused, so that comes second.
Descriptor open_lock_file(const std::string& path) {
  constexpr int kFlags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  Descriptor file(::open(path.c_str(), kFlags));
  if (file) return file;
  file = Descriptor(::open(path.c_str(), kFlags | O_CREAT | O_EXCL, 0444));
  if (!file) return Descriptor(::open(path.c_str(), kFlags));
  ::fchmod(file.get(), 0444);  // whatever the umask
  return file;
}

// For a workload that clears its environment. Lines of /proc/locks read "1: FLOCK ADVISORY WRITE pid
// dev:inode ...".
bool is_held_by_ancestor(const Descriptor& file) {
  struct stat status {};
  ::fstat(file.get(), &status);
  for (const auto& line : split_lines(try_read_file("/proc/locks").value_or(""))) {
    if (!contains(line, "FLOCK") || !contains(line, fmt::format(":{} ", status.st_ino))) continue;
    for (pid_t pid = ::getppid(); pid > 0; pid = parent_of(pid)) {
      if (contains(line, fmt::format(" WRITE {} ", pid)) || contains(line, fmt::format(" READ {} ", pid)))
        return true;
    }
  }
  return false;
}

// A team takes the lock as a shared one. Each member first marks the team's own byte of the file, so of two
// teams that come at once, at least one sees the other.
bool try_lock_for_team(const Descriptor& file, const std::string& team) {
  const off_t byte = 1 + std::stol(sha256(team).substr(0, 12), nullptr, 16);
  const auto lock_range = [&](int command, short type, off_t start, off_t length) {
    struct flock range {};
    range.l_type = type;
    range.l_start = start;
    range.l_len = length;
    ::fcntl(file.get(), command, &range);
    return range.l_type;
  };
  lock_range(F_OFD_SETLK, F_RDLCK, byte, 1);
  const bool sees_other_team = lock_range(F_OFD_GETLK, F_WRLCK, 0, byte) == F_RDLCK ||
                               lock_range(F_OFD_GETLK, F_WRLCK, byte + 1, 0) == F_RDLCK;
  if (!sees_other_team && ::flock(file.get(), LOCK_SH | LOCK_NB) == 0) return true;
  const int cause = sees_other_team ? EWOULDBLOCK : errno;
  lock_range(F_OFD_SETLK, F_UNLCK, byte, 1);
  errno = cause;
  return false;
}

bool try_lock_machine(const Descriptor& file, const std::string& team) {
  return team.empty() ? ::flock(file.get(), LOCK_EX | LOCK_NB) == 0 : try_lock_for_team(file, team);
}

}  // namespace

MachineLock::MachineLock(const std::string& team) {
  const std::string path = environment_variable("ASSAY_LOCK_FILE").value_or("/tmp/assay.lock");
  if (environment_variable(kHeldVariable) == path) return;
  Descriptor file = open_lock_file(path);
  if (!file) {
    fmt::print(stderr,
               "assay: cannot open {}, so other Assay runs may disturb this one; set ASSAY_LOCK_FILE\n",
               path);
    return;
  }
  for (bool is_first_try = true; !try_lock_machine(file, team); is_first_try = false) {
    if (errno != EWOULDBLOCK || (is_first_try && is_held_by_ancestor(file))) return;
    if (is_first_try) fmt::print(stderr, "assay: waiting for another Assay run on this machine ({})\n", path);
    sleep_unless_interrupted(std::chrono::milliseconds(50));
  }
  file_ = std::move(file);
  ::setenv(kHeldVariable, path.c_str(), 1);
}

MachineLock::~MachineLock() {
  if (file_) ::unsetenv(kHeldVariable);
}

}  // namespace assay
