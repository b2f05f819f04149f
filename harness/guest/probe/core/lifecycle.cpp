#include "harness/guest/probe/core/lifecycle.hpp"

#include <cerrno>
#include <climits>
#include <cstdlib>

#include "harness/guest/probe/core/modules.hpp"
#include "harness/guest/probe/core/stack_table.hpp"
#include "harness/guest/probe/core/system.hpp"
#include "harness/guest/probe/core/timed_part.hpp"
#include "harness/guest/probe/core/trace.hpp"

namespace assay::probe {
namespace {

constexpr uint64_t kDefaultTraceBytes = 256 << 20;

/// Copied at start, since the host may change or clear its environment.
struct Request {
  std::array<char, PATH_MAX> folder{};
  uint64_t trace_bytes = 0;
  bool timed_only = false;
};
constinit Request request;
constinit std::atomic<bool> start_attempted{false};
constinit const Tool* active_tool = nullptr;
constinit long active_process = 0;

const Tool* read_request() {
  const char* name = std::getenv(kToolVariable);
  const char* folder = std::getenv(kFolderVariable);
  if (name == nullptr || folder == nullptr) return nullptr;
  if (!PathBuilder(request.folder.data(), request.folder.size()).add(folder).fits()) return nullptr;
  request.trace_bytes = number_from_environment(kTraceBytesVariable, kDefaultTraceBytes);
  request.timed_only = number_from_environment(kTimedOnlyVariable, 0) != 0;
  return find_tool(name);
}

bool activate(const Tool& tool, int64_t open_brackets) {
  start_timed_part(request.timed_only, open_brackets);
  if (!tool.process_started()) return false;
  active_tool = &tool;
  active_process = system_call(SYS_getpid);
  return true;
}

// Of the forking thread: by the time the child runs, the parent may have closed its brackets.
ASSAY_PROBE_TLS int64_t brackets_at_fork = 0;

void prepare_fork() {
  if (active_tool == nullptr) return;
  brackets_at_fork = timed_depth();
  active_tool->before_fork();
}

void resume_parent() {
  if (active_tool != nullptr) active_tool->after_fork_in_parent();
}

void resume_child() {
  if (active_tool == nullptr) return;
  const int host_errno = errno;
  const Tool& tool = *active_tool;
  active_tool = nullptr;
  tool.after_fork_in_child();
  stop_timed_part();
  forget_stacks();

  const std::span<char> parents_trace = leave_trace();
  const bool has_trace = open_trace(request.folder.data(), request.trace_bytes);
  copy_modules_to_new_trace();
  unmap_trace(parents_trace);
  restart_threads_after_fork(has_trace && activate(tool, brackets_at_fork) ? &tool : nullptr);
  errno = host_errno;
}

void start_requested_tool() {
  const Tool* tool = read_request();
  if (tool == nullptr || (!kIsLinkedProbe && executable_has_linked_probe())) return;
  if (!open_trace(request.folder.data(), request.trace_bytes)) return;
  if (number_from_environment(kVersionVariable, 0) != kProtocolVersion) return;
  scan_modules();
  if (!activate(*tool, 0)) return;
  pthread_atfork(prepare_fork, resume_parent, resume_child);
  follow_threads(*tool);
}

// 101 is the first priority open to programs: a linked probe starts before the host's static initialisers.
[[gnu::constructor(101)]] void start_with_process() { start_probe(); }

[[gnu::destructor(101)]] void stop_with_process() {
  // A child made by a raw clone has our memory but never ran the fork handlers.
  if (active_tool != nullptr && active_process == system_call(SYS_getpid)) active_tool->process_exiting();
}

}  // namespace

void start_probe() {
  if (start_attempted.load(std::memory_order_relaxed) || start_attempted.exchange(true)) return;
  const int host_errno = errno;
  start_requested_tool();
  errno = host_errno;
}

}  // namespace assay::probe
