#include "harness/os/tool.hpp"

#include <sys/mman.h>
#include <sys/wait.h>

#include <csignal>
#include <list>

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

class RunningTool {
 public:
  RunningTool(const ToolCall& call, ToolResult& result) : call_(&call), result_(&result) {
    const auto& [command, options] = call;
    const auto program = find_program(command.at(0), options.directory, options.environment);
    if (!program) throw Error("cannot run {}: it is not installed, or not on PATH", command[0]);
    const Descriptor in = memory_file(options.input);
    const auto entries = environment_entries(options.environment);
    const auto arguments = exec_vector(command);
    const auto environment = exec_vector(entries);
    const Spawned child = spawn({.program = program->c_str(),
                                 .arguments = arguments.data(),
                                 .environment = environment.data(),
                                 .working_directory = options.directory.c_str(),
                                 .descriptors = {in.get(), out_.get(), err_.get(), -1}});
    if (child.error != 0) throw os_error("run " + command[0], child.error);
    pid_ = child.pid;
  }
  RunningTool(const RunningTool&) = delete;
  RunningTool& operator=(const RunningTool&) = delete;
  ~RunningTool() {
    if (pid_ == 0) return;
    end();
    ::waitpid(pid_, nullptr, 0);
  }

  void end() const { end_process_tree(pid_); }

  // Fills in the result if so.
  bool has_ended() {
    int status = 0;
    const pid_t ended = ::waitpid(pid_, &status, WNOHANG);
    if (ended < 0) throw os_error("wait for " + call_->command[0]);
    if (ended == 0) {
      if (call_->options.watch) call_->options.watch(end_of_output());
      return false;
    }
    pid_ = 0;
    *result_ = {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), content_of(out_),
                content_of(err_)};
    return true;
  }

 private:
  std::string end_of_output() const {
    constexpr off_t kBytes = 1024;
    const off_t size = ::lseek(out_.get(), 0, SEEK_CUR);
    std::string text(kBytes, '\0');
    text.resize(
        std::max<ssize_t>(::pread(out_.get(), text.data(), kBytes, std::max<off_t>(size - kBytes, 0)), 0));
    return text;
  }

  const ToolCall* call_;
  ToolResult* result_;
  Descriptor out_ = memory_file();
  Descriptor err_ = memory_file();
  pid_t pid_ = 0;
};

}  // namespace

std::vector<char*> exec_vector(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const auto& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<ToolResult> run_tools(std::span<const ToolCall> calls, int at_once) {
  std::vector<ToolResult> results(calls.size(), ToolResult{.exit_code = 128 + SIGTERM});
  HeldStopSignals signals;
  std::list<RunningTool> running;
  for (std::size_t next = 0; next < calls.size() || !running.empty();) {
    for (; next < calls.size() && std::ssize(running) < at_once; ++next)
      running.emplace_back(calls[next], results[next]);
    if (running.remove_if([](RunningTool& tool) { return tool.has_ended(); }) > 0 || !signals.await_stop())
      continue;
    for (const RunningTool& tool : running) tool.end();
    next = calls.size();
  }
  return results;
}

ToolResult run_tool(const std::vector<std::string>& command, const ToolOptions& options) {
  const ToolCall call{command, options};
  return std::move(run_tools({&call, 1}, 1).front());
}

}  // namespace assay
