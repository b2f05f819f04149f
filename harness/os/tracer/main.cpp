#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "evidence/base/error.hpp"
#include "harness/os/tracer/cpu.hpp"
#include "harness/os/tracer/file_calls.hpp"

namespace assay::tracer {
namespace {

// PTRACE_GET_SYSCALL_INFO of Linux 5.3, and its answer. The headers that go with glibc 2.28 have neither.
constexpr long kGetCallInfo = 0x420e;

struct CallInfo {
  std::uint32_t kind_of_stop = 0;
  std::uint32_t architecture = 0;
  std::uint64_t instruction_pointer = 0;
  std::uint64_t stack_pointer = 0;
  union {
    struct {
      std::uint64_t number;
      std::array<std::uint64_t, 6> arguments;
    } entry;
    struct {
      std::uint64_t result;
      std::uint8_t is_error;
    } exit;
  };
};

class Tracer {
 public:
  Tracer(const char* plan, Log& log) : log_(log), traps_(plan, log) {}

  static void attach(pid_t process) {
    constexpr long kOptions = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
                              PTRACE_O_TRACEEXEC | PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD |
                              PTRACE_O_EXITKILL;
    if (::ptrace(PTRACE_SEIZE, process, nullptr, kOptions) != 0) throw os_error("trace a process");
  }

  // Until no traced task is left.
  void serve() {
    int status = 0;
    for (pid_t task = 0; (task = ::waitpid(-1, &status, __WALL)) > 0;) {
      if (WIFSTOPPED(status)) {
        serve_stop(task, WSTOPSIG(status), status >> 16);
      } else {
        traps_.forget(task);
      }
    }
  }

 private:
  // Absent if the task was killed meanwhile.
  static std::optional<CallInfo> call_of(pid_t task) {
    CallInfo call{};
    if (::syscall(SYS_ptrace, kGetCallInfo, task, sizeof call, &call) > 0) return call;
    if (errno != ESRCH) throw os_error("read a system call");
    return std::nullopt;
  }

  // Returns whether the task is to stop again when the call returns.
  bool before_call(pid_t task) {
    const auto stop = call_of(task);
    if (!stop) return false;
    SystemCall call{stop->architecture, stop->entry.number};
    std::copy_n(stop->entry.arguments.begin(), call.arguments.size(), call.arguments.begin());
    if (call.architecture == cpu::kArchitecture && call.number == SYS_mmap) return true;
    if (++file_calls_ == kManyFileCalls) log_.add(Event::many_file_calls);
    note_file_call(task, call, traps_, log_);
    return false;
  }

  void serve_stop(pid_t task, int signal, int event) {
    constexpr int kReturnFromCall = SIGTRAP | 0x80;
    auto resumption = PTRACE_CONT;
    long passed_signal = 0;
    if (event == PTRACE_EVENT_SECCOMP) {
      if (before_call(task)) resumption = PTRACE_SYSCALL;
    } else if (event == PTRACE_EVENT_EXEC) {
      traps_.set_in_new_program(task);
    } else if (event == PTRACE_EVENT_STOP) {
      if (signal != SIGTRAP) resumption = PTRACE_LISTEN;  // it stays stopped, as it would untraced
    } else if (signal == kReturnFromCall) {
      if (const auto stop = call_of(task); stop && stop->exit.is_error == 0)
        traps_.set_in_mapping(task, stop->exit.result);
    } else if (event == 0 && (signal != SIGTRAP || !traps_.spring(task))) {
      passed_signal = signal;
    }
    ::ptrace(resumption, task, nullptr, passed_signal);
  }

  Log& log_;
  Traps traps_;
  std::int64_t file_calls_ = 0;
};

void pass_word(const Descriptor& line, pid_t word) { ::send(line.get(), &word, sizeof word, MSG_NOSIGNAL); }

pid_t await_word(const Descriptor& line) {
  pid_t word = 0;
  if (::recv(line.get(), &word, sizeof word, MSG_WAITALL) != sizeof word) throw Error("the tracer has ended");
  return word;
}

[[noreturn]] void be_tracer(pid_t workload, const Descriptor& line, const char* plan, Log& log) {
  ::setsid();
  Tracer tracer(plan, log);
  pass_word(line, ::getpid());
  await_word(line);
  Tracer::attach(workload);
  pass_word(line, 0);
  tracer.serve();
  ::_exit(0);
}

// The tracer is no child of the workload, which may wait for all of those. The launcher inherits and ends it.
void start_tracer(const char* plan, Log& log) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw os_error("make a socket");
  Descriptor ours(ends[0]);
  Descriptor theirs(ends[1]);
  const pid_t workload = ::getpid();
  const pid_t go_between = ::fork();
  if (go_between == 0) {
    ours.reset();
    if (::fork() == 0) be_tracer(workload, theirs, plan, log);
    ::_exit(0);
  }
  theirs.reset();
  if (go_between > 0) ::waitpid(go_between, nullptr, 0);
  ::prctl(PR_SET_PTRACER, await_word(ours));  // where Yama lets only ancestors trace
  pass_word(ours, 0);
  await_word(ours);
}

}  // namespace
}  // namespace assay::tracer

int main(int count, char** words) {
  using namespace assay::tracer;
  constexpr int kLeastWords = 5;
  if (count < kLeastWords) return 2;
  Log log(words[2]);
  try {
    start_tracer(words[1], log);
    stop_at_file_calls();
    for (char** entry = environ; *entry != nullptr; ++entry) *entry += **entry == kVariablePrefix ? 1 : 0;
    ::execv(words[3], words + 4);
    throw assay::os_error("start the program");
  } catch (const std::exception& error) {
    log.add(Event::failed, error.what());
  }
  std::raise(SIGKILL);  // an exit code might count as the workload's success
}
