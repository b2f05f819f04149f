#include "harness/os/tool.hpp"

#include <sys/mman.h>
#include <sys/wait.h>

#include <csignal>

#include "evidence/base/descriptor.hpp"
#include "evidence/base/error.hpp"
#include "harness/os/process_tree.hpp"
#include "harness/os/spawn.hpp"

namespace assay {
namespace {

Descriptor memory_file(std::string_view content = {}) {
  Descriptor file(::memfd_create("assay-tool", MFD_CLOEXEC));
  if (!file || ::pwrite(file.get(), content.data(), content.size(), 0) != std::ssize(content)) {
    throw os_error("make a file in memory");
  }
  return file;
}

std::string content_of(const Descriptor& file) {
  return read_file(fmt::format("/proc/self/fd/{}", file.get()));
}

// While it lives, the signals that ask us to stop are held back, so that a tool can be ended first.
class HeldStopSignals {
 public:
  HeldStopSignals() {
    sigemptyset(&awaited_);
    sigaddset(&awaited_, SIGCHLD);
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
      struct sigaction action {};
      ::sigaction(number, nullptr, &action);
      if (action.sa_handler != SIG_IGN) sigaddset(&awaited_, number);
    }
    ::pthread_sigmask(SIG_BLOCK, &awaited_, &earlier_);
  }
  HeldStopSignals(const HeldStopSignals&) = delete;
  HeldStopSignals& operator=(const HeldStopSignals&) = delete;
  ~HeldStopSignals() {
    if (received_ != 0) std::raise(received_);
    ::pthread_sigmask(SIG_SETMASK, &earlier_, nullptr);
  }

  // Returns true at such a signal, and false when a child may have ended.
  bool await_stop() {
    constexpr timespec kPatience{.tv_nsec = 20'000'000};  // another thread may take the SIGCHLD
    const int number = ::sigtimedwait(&awaited_, nullptr, &kPatience);
    if (number < 0 || number == SIGCHLD) return false;
    received_ = number;
    return true;
  }

 private:
  sigset_t awaited_{};
  sigset_t earlier_{};
  int received_ = 0;
};

}  // namespace

std::vector<char*> exec_vector(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const auto& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

ToolResult run_tool(const std::vector<std::string>& command, const ToolOptions& options) {
  const auto program = find_program(command.at(0), options.directory, options.environment);
  if (!program) throw Error("cannot run {}: it is not installed, or not on PATH", command[0]);

  const Descriptor in = memory_file(options.input);
  const Descriptor out = memory_file();
  const Descriptor err = memory_file();
  const auto entries = environment_entries(options.environment);
  const auto arguments = exec_vector(command);
  const auto environment = exec_vector(entries);
  HeldStopSignals signals;
  const Spawned child = spawn({.program = program->c_str(),
                               .arguments = arguments.data(),
                               .environment = environment.data(),
                               .working_directory = options.directory.c_str(),
                               .descriptors = {in.get(), out.get(), err.get(), -1}});
  if (child.error != 0) throw os_error("run " + command[0], child.error);

  int status = 0;
  for (pid_t ended = 0; ended != child.pid;) {
    ended = ::waitpid(child.pid, &status, WNOHANG);
    if (ended < 0) throw os_error("wait for " + command[0]);
    if (ended == 0 && signals.await_stop()) end_process_tree(child.pid);
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), content_of(out), content_of(err)};
}

}  // namespace assay
