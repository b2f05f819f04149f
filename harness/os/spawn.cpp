#include "harness/os/spawn.hpp"

// Boost 1.74 uses std::exchange without including it.
#include <utility>
// Boost's own test for vfork fails under strict ISO C++.
#define BOOST_POSIX_HAS_VFORK 1
// The only file that includes Boost.Process, whose headers moved in 1.86.
#include <boost/version.hpp>
#if BOOST_VERSION >= 108600
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/error.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/posix.hpp>
#else
#include <boost/process/child.hpp>
#include <boost/process/error.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/posix.hpp>
#endif

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace assay {
namespace {

#if BOOST_VERSION >= 108600
namespace bp = boost::process::v1;
#else
namespace bp = boost::process;
#endif

// Runs between vfork and exec, so it only makes system calls. Returns false with errno set.
bool arrange_child(const SpawnRequest& request) {
  if (request.own_process_group && ::setpgid(0, 0) != 0) return false;
  if (request.dies_with_parent) ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int target = 0; target < std::ssize(request.descriptors); ++target) {
    const int source = request.descriptors[target];
    if (source < 0) continue;
    if ((source == target ? ::fcntl(source, F_SETFD, 0) : ::dup2(source, target)) < 0) return false;
  }
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ}) std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  return request.working_directory == nullptr || ::chdir(request.working_directory) == 0;
}

// Hands Boost the exact argument and environment vectors: its own builders re-parse quotes.
struct ExactLaunch : bp::extend::handler {
  const SpawnRequest* request = nullptr;
  Spawned* result = nullptr;  // shared with the child until it execs

  template <class Executor>
  void on_setup(Executor& executor) const {
    executor.exe = request->program;
    executor.cmd_line = request->arguments;
    executor.env = const_cast<char**>(request->environment);
    executor.cmd_style = false;
  }

  template <class Executor>
  void on_exec_setup(Executor& /*executor*/) const {
    result->pid = ::getpid();
    if (arrange_child(*request)) return;
    result->error = errno;
    ::_exit(127);
  }

  template <class Executor>
  void on_exec_error(Executor& /*executor*/, const std::error_code& error) const {
    result->error = error.value();
    ::_exit(127);
  }
};

}  // namespace

Spawned spawn(const SpawnRequest& request) {
  Spawned result;
  ExactLaunch launch;
  launch.request = &request;
  launch.result = &result;
  std::error_code error;
  // Boost's own wait loses the resource usage, and confuses exit code 9 with SIGKILL.
  bp::child(bp::exe = request.program, launch, bp::posix::use_vfork, error).detach();
  if (result.error == 0) result.error = error.value();
  if (result.error != 0 && result.pid > 0) ::waitpid(std::exchange(result.pid, -1), nullptr, 0);
  return result;
}

}  // namespace assay
