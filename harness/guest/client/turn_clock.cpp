#include "harness/guest/client/turn_clock.hpp"

#include <dlfcn.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

#include <algorithm>

#include "harness/guest/wire/instruction_counter.hpp"

#if __has_include(<valgrind/callgrind.h>)
#include <valgrind/callgrind.h>
#endif

// Defined if the probe is linked in. A preloaded one is looked up instead, because some linkers settle an
// undefined weak symbol as null.
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void assay_probe_timed_begin();
[[gnu::weak, gnu::visibility("default")]] void assay_probe_timed_end(std::uint64_t calls);
}

namespace assay::client {
namespace {

std::int64_t voluntary_switches() {
  rusage usage{};
  ::getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

template <class Function>
Function* linked_or_preloaded(Function* linked, const char* name) {
  void* preloaded = ::dlsym(RTLD_DEFAULT, name);
  return preloaded != nullptr ? reinterpret_cast<Function*>(preloaded) : linked;
}

}  // namespace

ProbeMarks ProbeMarks::find() {
  ProbeMarks marks;
  marks.begin_ = linked_or_preloaded(assay_probe_timed_begin, "assay_probe_timed_begin");
  marks.end_ = linked_or_preloaded(assay_probe_timed_end, "assay_probe_timed_end");
  return marks;
}

std::uint32_t TurnClock::abilities() {
#ifdef CALLGRIND_TOGGLE_COLLECT
  return protocol::kTogglesValgrind;
#else
  return 0;
#endif
}

void TurnClock::begin_turn(const protocol::Order& order, ProbeMarks probe) {
  probe_ = order.is_warm_up != 0 ? ProbeMarks{} : probe;
  counter_ = order.is_warm_up != 0 ? protocol::Counter::none : order.counter;
  // Each total starts at minus its present reading, and `end_turn` adds the final one.
  report_ = {};
  if (counter_ == protocol::Counter::hardware) {
    if (hardware_counter_ < 0) hardware_counter_ = open_instruction_counter(0, false);
    report_.instructions = read_instruction_counter(hardware_counter_);
  }
  report_.waits = -voluntary_switches();
  report_.other_threads_cpu_ns = -read_(CLOCK_PROCESS_CPUTIME_ID);
  read_time_off_cpu(read_(CLOCK_MONOTONIC));
  report_.other_threads_cpu_ns += last_read_cpu_ns_;
  report_.untimed_ns = -last_read_cpu_ns_;
}

void TurnClock::start() {
  const std::int64_t now_ns = read_(CLOCK_MONOTONIC);
  if (now_ns - last_read_ns_ > kCpuReadPeriodNs) read_time_off_cpu(now_ns);
  probe_.begin();
  toggle_counter(true);
  started_ns_ = read_(CLOCK_MONOTONIC);
}

std::int64_t TurnClock::stop(std::int64_t calls) {
  const std::int64_t now_ns = read_(CLOCK_MONOTONIC);
  toggle_counter(false);
  probe_.end(calls);
  const std::int64_t wall_ns = now_ns - started_ns_;
  const std::int64_t off_cpu_ns = now_ns - last_read_ns_ > kCpuReadPeriodNs ? read_time_off_cpu(now_ns) : 0;
  report_.calls += calls;
  report_.wall_ns += wall_ns;
  report_.cpu_ns += wall_ns - std::clamp<std::int64_t>(off_cpu_ns, 0, wall_ns);
  return wall_ns;
}

protocol::Report TurnClock::end_turn() {
  // Two readings are never simultaneous, so a little always seems to be another thread's.
  constexpr std::int64_t kReadingGapNs = 20'000;
  report_.other_threads_cpu_ns += read_(CLOCK_PROCESS_CPUTIME_ID);
  const std::int64_t thread_cpu_ns = read_(CLOCK_THREAD_CPUTIME_ID);
  report_.other_threads_cpu_ns -= thread_cpu_ns;
  report_.untimed_ns = std::max<std::int64_t>(report_.untimed_ns + thread_cpu_ns - report_.cpu_ns, 0);
  if (report_.other_threads_cpu_ns < kReadingGapNs) report_.other_threads_cpu_ns = 0;
  report_.cpu_ns += report_.other_threads_cpu_ns;
  report_.waits += voluntary_switches();
  if (counter_ == protocol::Counter::hardware)
    report_.instructions =
        instructions_between(report_.instructions, read_instruction_counter(hardware_counter_));
  return report_;
}

std::int64_t TurnClock::read_time_off_cpu(std::int64_t now_ns) {
  const std::int64_t cpu_ns = read_(CLOCK_THREAD_CPUTIME_ID);
  const std::int64_t off_cpu_ns = (now_ns - last_read_ns_) - (cpu_ns - last_read_cpu_ns_);
  // Reading a CPU clock updates the scheduler's accounts, so the thread is often preempted right there: after
  // the CPU time was taken, and outside any stretch. The next period starts after that.
  last_read_ns_ = read_(CLOCK_MONOTONIC);
  last_read_cpu_ns_ = cpu_ns;
  return off_cpu_ns;
}

void TurnClock::toggle_counter(bool on) const {
  if (counter_ == protocol::Counter::hardware) {
    ::ioctl(hardware_counter_, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
  }
#ifdef CALLGRIND_TOGGLE_COLLECT
  if (counter_ == protocol::Counter::valgrind) CALLGRIND_TOGGLE_COLLECT;
#endif
}

}  // namespace assay::client
