// Finds where blocked threads wait without disturbing them: /proc shows such a thread's stack pointer and pc.
#include <fcntl.h>

#include <algorithm>
#include <string_view>

#include "harness/guest/probe/core/system.hpp"
#include "harness/guest/probe/core/timed_part.hpp"
#include "harness/guest/probe/cpu/samples.hpp"
#include "harness/guest/probe/cpu/watcher.hpp"

namespace assay::probe {
namespace {

struct WaitState {
  uint64_t cpu_ns = 0;
  StackRecord* record = nullptr;  ///< Where the thread waited when its CPU clock read `cpu_ns`.
};
constinit std::array<WaitState, kMostThreads> wait_states{};
constinit std::array<char, 64 << 10> waiting_stack{};
constinit std::array<Frame, kDeepestStack> waiting_frames{};

/// The kernel's encoding of another thread's CPU clock, as pthread_getcpuclockid makes it.
uint64_t cpu_ns_of(const Thread& thread) {
  return read_clock_ns(static_cast<clockid_t>(~static_cast<uint32_t>(thread.id) << 3 | 6));
}

size_t read_at(const char* path, uintptr_t offset, std::span<char> buffer) {
  const long file = system_call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  const long bytes = system_call(SYS_pread64, file, buffer.data(), buffer.size(), offset);
  system_call(SYS_close, file);
  return std::max(bytes, 0L);
}

/// Takes the last "0x..." off `text`; 0 if there is none.
uintptr_t take_last_address(std::string_view& text) {
  const size_t mark = text.rfind('x');
  if (mark == std::string_view::npos) return 0;
  uintptr_t address = 0;
  for (size_t i = mark + 1; i < text.size() && text[i] >= '0'; ++i) {
    address = address * 16 + (text[i] <= '9' ? text[i] - '0' : text[i] - 'a' + 10);
  }
  text.remove_suffix(text.size() - mark);
  return address;
}

/// The file reads "running", or ends in the stack pointer and the pc.
bool read_blocked_registers(const Thread& thread, machine::Registers& registers) {
  std::array<char, 64> path{};
  PathBuilder(path.data(), path.size()).add("/proc/self/task/").add(thread.id).add("/syscall");
  std::array<char, 256> content{};
  std::string_view text(content.data(), read_at(path.data(), 0, content));
  registers.pc = take_last_address(text);
  registers.set(machine::kStackPointer, take_last_address(text));
  registers.was_interrupted = true;
  return registers.pc != 0;
}

void look_for_wait(Thread& thread, uint64_t elapsed_ns) {
  if (elapsed_ns == 0 || !is_in_scope()) return;
  WaitState& state = wait_states[thread.index];
  machine::Registers registers{};
  const uint64_t cpu_ns = cpu_ns_of(thread);
  if (state.record != nullptr && cpu_ns == state.cpu_ns) return repeat_sample(*state.record, elapsed_ns);
  if (!read_blocked_registers(thread, registers)) return;

  const size_t bytes =
      read_at("/proc/thread-self/mem", registers.values[machine::kStackPointer], waiting_stack);
  Stack stack = unwind_copy(registers, {waiting_stack.data(), bytes}, waiting_frames);
  // A thread that woke meanwhile did wait there, but its callers may have changed under the copy.
  const bool woke = cpu_ns_of(thread) != cpu_ns;
  if (woke && stack.end == StackEnd::complete) stack.end = StackEnd::guessed;
  state = {cpu_ns, add_sample(stack, SampleKind::waiting, elapsed_ns)};
}

bool begin_wait_watch(Thread& thread) {
  wait_states[thread.index] = {};
  return true;
}

}  // namespace

const Watch kWaitWatch = {begin_wait_watch, look_for_wait, [](Thread& /*thread*/, bool /*is_inherited*/) {}};

}  // namespace assay::probe
