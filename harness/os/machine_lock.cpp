#include "harness/os/machine_lock.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstdlib>

#include "evidence/base/error.hpp"
#include "evidence/base/files.hpp"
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
      if (contains(line, fmt::format(" WRITE {} ", pid))) return true;
    }
  }
  return false;
}

}  // namespace

MachineLock::MachineLock() {
  constexpr int kRetryMs = 50;
  const std::string path = environment_variable("ASSAY_LOCK_FILE").value_or("/tmp/assay.lock");
  if (environment_variable(kHeldVariable) == path) return;
  Descriptor file = open_lock_file(path);
  if (!file) {
    fmt::print(stderr,
               "assay: cannot open {}, so other Assay runs may disturb this one; set ASSAY_LOCK_FILE\n",
               path);
    return;
  }
  for (bool is_first_try = true; ::flock(file.get(), LOCK_EX | LOCK_NB) != 0; is_first_try = false) {
    if (errno != EWOULDBLOCK || (is_first_try && is_held_by_ancestor(file))) return;
    if (is_first_try) fmt::print(stderr, "assay: waiting for another Assay run on this machine ({})\n", path);
    pollfd interrupt{interrupt_descriptor(), POLLIN, 0};
    ::poll(&interrupt, 1, kRetryMs);
    if (interrupt_signal() != 0) throw Interrupted{};
  }
  file_ = std::move(file);
  ::setenv(kHeldVariable, path.c_str(), 1);
}

MachineLock::~MachineLock() {
  if (file_) ::unsetenv(kHeldVariable);
}

}  // namespace assay
