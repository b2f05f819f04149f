#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <vector>

#include "harness/guest/wire/clock.hpp"
#include "harness/guest/wire/protocol.hpp"
#include "harness/guest/wire/socket_io.hpp"
#include "harness/os/launcher/descendants.hpp"
#include "harness/os/launcher/messages.hpp"
#include "harness/os/proc_files.hpp"
#include "harness/os/spawn.hpp"

namespace assay::launcher {
namespace {

constexpr int kControl = STDIN_FILENO;

std::int64_t nanoseconds(timeval time) {
  return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_usec * 1'000;
}

// Only readable while the process is a zombie.
void read_scheduler_times(pid_t pid, Result& result) {
  const auto main_thread = times_of(pid);
  if (!main_thread || main_thread->running_ns == 0) return;
  result.queued_ns = main_thread->queued_ns;
  if (result.own_cpu_ns >= 0)
    result.other_threads_cpu_ns = std::max<std::int64_t>(result.own_cpu_ns - main_thread->running_ns, 0);
}

std::int64_t cpu_ns_of_reaped() {
  rusage usage{};
  ::getrusage(RUSAGE_CHILDREN, &usage);
  return nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime);
}

class Launcher {
 public:
  Launcher() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGCHLD);
    sigaddset(&signals_, SIGTERM);
    struct sigaction on_child {};
    on_child.sa_flags = SA_NOCLDSTOP;  // a relay stops the workload a thousand times a second
    ::sigaction(SIGCHLD, &on_child, nullptr);
    ::sigprocmask(SIG_BLOCK, &signals_, nullptr);
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    ::prctl(PR_SET_PDEATHSIG, SIGTERM);
    // The runner may have died before that, leaving a request that nobody would put an end to.
    pollfd runner{kControl, POLLRDHUP, 0};
    told_to_stop_ = ::poll(&runner, 1, 0) > 0;
    ::fcntl(protocol::kChannelDescriptor, F_SETFD, FD_CLOEXEC);
    ::sched_getaffinity(0, sizeof all_cpus_, &all_cpus_);
  }

  void serve() {
    Request request;
    while (!told_to_stop_ && receive_all(kControl, &request, sizeof request)) {
      text_.resize(request.text_bytes);
      if (!receive_all(kControl, text_.data(), text_.size())) break;
      const std::int64_t earlier_cpu_ns = cpu_ns_of_reaped();
      Result result = run(request);
      if (!request.keep_descendants) end_descendants();
      result.tree_cpu_ns = cpu_ns_of_reaped() - earlier_cpu_ns;
      if (!send_all(kControl, &result, sizeof result)) break;
    }
    end_descendants();
  }

 private:
  SpawnRequest decode(const Request& request) {
    strings_.clear();
    for (char* next = text_.data(); next < text_.data() + text_.size(); next += std::strlen(next) + 1) {
      strings_.push_back(next);
    }
    strings_.insert(strings_.begin() + 3 + request.arguments, nullptr);
    strings_.push_back(nullptr);
    if (input_ >= 0) ::close(input_);
    input_ = ::open(strings_[2], O_RDONLY | O_CLOEXEC);
    return {.program = strings_[0],
            .arguments = &strings_[3],
            .environment = &strings_[4 + request.arguments],
            .working_directory = strings_[1],
            .descriptors = {input_, -1, -1, request.pass_channel ? protocol::kChannelDescriptor : -1},
            .own_process_group = true,
            .dies_with_parent = true};
  }

  // The workload inherits our CPUs.
  void move_to(int cpu) {
    if (cpu == cpu_) return;
    cpu_ = cpu;
    cpu_set_t set = all_cpus_;
    if (cpu >= 0) {
      CPU_ZERO(&set);
      CPU_SET(cpu, &set);
    }
    ::sched_setaffinity(0, sizeof set, &set);
  }

  // Leaves the process a zombie.
  void await_exit(pid_t pid) {
    for (;;) {
      if (::sigwaitinfo(&signals_, nullptr) == SIGTERM) {
        told_to_stop_ = true;
        ::kill(-pid, SIGKILL);
        ::kill(pid, SIGKILL);
      }
      for (siginfo_t ended{};
           ::waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid != 0;) {
        if (ended.si_pid == pid) return;
        ::waitpid(ended.si_pid, nullptr, 0);  // an orphan that we inherited
        ended = {};
      }
    }
  }

  Result run(const Request& request) {
    const SpawnRequest launch = decode(request);
    if (input_ < 0) return {.start_error = errno};
    if (request.cpu < 0 && request.first_cpu != ::sched_getcpu()) move_to(request.first_cpu);
    move_to(request.cpu);
    // An earlier workload may have left these shared descriptors non-blocking.
    for (const int shared : {STDOUT_FILENO, STDERR_FILENO}) ::fcntl(shared, F_SETFL, 0);

    const std::int64_t start_ns = read_clock(CLOCK_MONOTONIC);
    const Spawned child = spawn(launch);
    Result result{.start_error = child.error};
    if (child.error != 0) return result;
    await_exit(child.pid);
    result.wall_ns = read_clock(CLOCK_MONOTONIC) - start_ns;

    if (clockid_t all_threads{}; ::clock_getcpuclockid(child.pid, &all_threads) == 0)
      result.own_cpu_ns = read_clock(all_threads);
    if (request.read_scheduler_times) read_scheduler_times(child.pid, result);
    rusage usage{};
    ::wait4(child.pid, &result.wait_status, 0, &usage);
    result.user_ns = nanoseconds(usage.ru_utime);
    result.system_ns = nanoseconds(usage.ru_stime);
    result.peak_rss_bytes = std::int64_t{usage.ru_maxrss} * 1024;
    result.waits = usage.ru_nvcsw;
    return result;
  }

  sigset_t signals_{};
  cpu_set_t all_cpus_{};
  int cpu_ = -1;
  int input_ = -1;
  bool told_to_stop_ = false;
  std::vector<char> text_;
  std::vector<char*> strings_;
};

}  // namespace
}  // namespace assay::launcher

int main() { assay::launcher::Launcher().serve(); }
