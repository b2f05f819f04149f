#include "harness/guest/probe/cpu/ticker.hpp"

#include <algorithm>
#include <bit>

#include "harness/guest/probe/core/lifecycle.hpp"
#include "harness/guest/probe/core/modules.hpp"
#include "harness/guest/probe/core/system.hpp"
#include "harness/guest/probe/cpu/perf_event.hpp"
#include "harness/guest/probe/cpu/tick_signal.hpp"

namespace assay::probe {
namespace {

/// Changing the period costs as much as ten unwinds, so each random period is kept for a while.
constexpr uint32_t kTicksPerPeriod = 64;
constexpr uint64_t kShortestPeriodNs = 1'000'000'000 / kHighestRateHz;
/// Twice the longest kernel tick. A timer that is later than this was blocked, and its time was spent
/// elsewhere.
constexpr uint64_t kLongestTimerDelayNs = 20'000'000;

/// The clock that raises ticks also runs during the handler, so a sample that takes a whole period would
/// starve its thread. Now and then one is timed; while they are slow, each is, and the thread then gets as
/// long.
struct Pacing {
  uint32_t untimed_ticks = 0;
  uint64_t resume_ns = 0;  ///< On the thread's CPU clock.
};

struct ThreadTicks {
  TickSource source = TickSource::none;
  PerfEvent event;
  PerfEvent major_faults;
  int timer = 0;
  itimerspec muted_schedule{};
  uint64_t weight_ns = 0;
  uint32_t ticks_left = 0;
  Jitter jitter;
  Pacing pacing;
};

struct Ticker {
  SamplerSettings settings;
  TickHandler handler = nullptr;
};
constinit Ticker ticker;
constinit std::array<ThreadTicks, kMostThreads> thread_ticks{};

/// The first tick comes at a random point of the first period, so that short threads get their fair share.
uint64_t first_delay_ns(ThreadTicks& ticks) {
  return std::max(kShortestPeriodNs, ticks.jitter.between(1, ticker.settings.period_ns()));
}

bool open_counting_events(ThreadTicks& ticks) {
  perf_event_attr attributes = perf_attributes(ticker.settings);
  if (!ticks.event.open(attributes, kSmallPage, kTickSignal)) return false;
  if (ticker.settings.event != Event::page_faults) return true;
  attributes.config = PERF_COUNT_SW_PAGE_FAULTS_MAJ;
  if (ticks.major_faults.open(attributes, kSmallPage, kTickSignal)) return true;
  ticks.event.close();
  return false;
}

bool open_perf_event(ThreadTicks& ticks) {
  if (!is_time(ticker.settings.event)) return open_counting_events(ticks);
  perf_event_attr attributes = perf_attributes(ticker.settings);
  attributes.sample_period = first_delay_ns(ticks);
  ticks.weight_ns = ticker.settings.period_ns();
  ticks.ticks_left = 1;
  return ticks.event.open(attributes, 0, kTickSignal);
}

timespec to_timespec(uint64_t nanoseconds) {
  return {static_cast<time_t>(nanoseconds / 1'000'000'000), static_cast<long>(nanoseconds % 1'000'000'000)};
}

bool open_timer(const Thread& thread, ThreadTicks& ticks) {
  sigevent notice{};
  notice.sigev_notify = SIGEV_THREAD_ID;
  notice.sigev_signo = kTickSignal;
  notice.sigev_value.sival_int = kTickTimerMark;
  notice._sigev_un._tid = thread.id;
  if (system_call(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &notice, &ticks.timer) != 0) return false;
  const itimerspec schedule{to_timespec(ticker.settings.period_ns()), to_timespec(first_delay_ns(ticks))};
  return system_call(SYS_timer_settime, ticks.timer, 0, &schedule, nullptr) == 0;
}

/// The kernel looks at CPU timers once per scheduler tick, and reports the periods that it skipped as
/// overruns.
Tick timer_tick(const siginfo_t& info) {
  const uint64_t period = ticker.settings.period_ns();
  return {.weight = period + std::min(period * info.si_overrun, kLongestTimerDelayNs)};
}

/// Periodic work cannot stay in step with a period that keeps changing by up to a fifth.
void choose_next_period(ThreadTicks& ticks) {
  const uint64_t mean = ticker.settings.period_ns();
  ticks.weight_ns = ticks.jitter.between(mean - mean / 5, mean + mean / 5);
  ticks.ticks_left = kTicksPerPeriod;
  if (ticks.event.set_period(ticks.weight_ns)) return;
  ticks.event.close();
  if (!open_perf_event(ticks)) ticks.source = TickSource::none;
}

Tick clock_tick(ThreadTicks& ticks) {
  const Tick tick{.weight = ticks.weight_ns};
  if (--ticks.ticks_left == 0) choose_next_period(ticks);
  return tick;
}

void handle_time_tick(Thread& thread, const siginfo_t& info, const ucontext_t& context) {
  ThreadTicks& ticks = thread_ticks[thread.index];
  const Tick tick = ticks.source == TickSource::timer ? timer_tick(info) : clock_tick(ticks);
  if (ticks.pacing.untimed_ticks > 0) {
    --ticks.pacing.untimed_ticks;
    return ticker.handler(thread, context, tick);
  }
  const uint64_t start_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  if (start_ns < ticks.pacing.resume_ns) return;
  ticker.handler(thread, context, tick);
  const uint64_t end_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  const bool is_slow = end_ns - start_ns > ticker.settings.period_ns() / 4;
  ticks.pacing = is_slow ? Pacing{.resume_ns = end_ns + (end_ns - start_ns)} : Pacing{kTicksPerPeriod};
}

bool is_probe_code(uintptr_t address) {
  const Module* probe = find_module(reinterpret_cast<uintptr_t>(&is_probe_code));
  return !kIsLinkedProbe && probe != nullptr && probe->contains(address);
}

/// The oldest record is the one that raised the signal. The weight stays 0 if the handler itself raised it.
void read_event(PerfEvent& event, Tick& tick) {
  std::array<uint64_t, 3> words{};
  while (event.take_record(words)) {
    const auto [header, first, second] = words;
    const uint32_t type = std::bit_cast<perf_event_header>(header).type;
    if (type == PERF_RECORD_LOST) tick.overlooked += second;
    if (type != PERF_RECORD_SAMPLE || is_probe_code(first)) continue;
    if (tick.weight != 0) {
      ++tick.overlooked;
      continue;
    }
    tick.event_pc = first;
    tick.weight = second;
  }
}

void on_tick(const siginfo_t& info, const ucontext_t& context) {
  Thread* thread = current_thread();
  if (thread == nullptr) return;
  ThreadTicks& ticks = thread_ticks[thread->index];
  if (ticks.source != (info.si_code == SI_TIMER ? TickSource::timer : TickSource::perf)) return;

  if (is_time(ticker.settings.event)) return handle_time_tick(*thread, info, context);
  Tick tick;
  read_event(ticks.major_faults, tick);
  read_event(ticks.event, tick);
  if (tick.weight != 0) ticker.handler(*thread, context, tick);
  ticks.event.discard_records();  // The events that the handler has just caused are not the host's.
}

void mute_ticks(bool muted) {
  const Thread* thread = current_thread();
  if (thread == nullptr) return;
  ThreadTicks& ticks = thread_ticks[thread->index];
  ticks.event.set_enabled(!muted);
  ticks.major_faults.set_enabled(!muted);
  if (ticks.source != TickSource::timer) return;
  const itimerspec schedule = muted ? itimerspec{} : ticks.muted_schedule;
  system_call(SYS_timer_settime, ticks.timer, 0, &schedule, &ticks.muted_schedule);
}

}  // namespace

SamplerSettings sampler_settings_from_environment() {
  SamplerSettings settings;
  settings.engine = static_cast<Engine>(number_from_environment(kEngineVariable, 0));
  settings.event = static_cast<Event>(number_from_environment(kEventVariable, 0));
  settings.rate_hz = std::min(number_from_environment(kRateVariable, settings.rate_hz), kHighestRateHz);
  if (is_time(settings.event) && settings.rate_hz == 0) settings.rate_hz = 1;
  settings.precision = number_from_environment(kPrecisionVariable, 0);
  return settings;
}

bool prepare_ticks(const SamplerSettings& settings, TickHandler handler) {
  ticker = {settings, handler};
  return install_tick_signal({on_tick, mute_ticks});
}

TickSource start_ticks(Thread& thread) {
  ThreadTicks& ticks = thread_ticks[thread.index];
  ticks.jitter.seed(read_clock_ns(CLOCK_MONOTONIC) ^ thread.id);
  ticks.pacing = {kTicksPerPeriod};
  admit_tick_signal(thread);
  hold_ticks();
  if (ticker.settings.engine == Engine::perf && open_perf_event(ticks)) {
    ticks.source = TickSource::perf;
  } else if (is_time(ticker.settings.event) && open_timer(thread, ticks)) {
    ticks.source = TickSource::timer;
  }
  const TickSource source = ticks.source;
  mute_ticks_if_blocked();
  release_ticks();
  return source;
}

void stop_ticks(Thread& thread) {
  ThreadTicks& ticks = thread_ticks[thread.index];
  hold_ticks();
  if (ticks.source == TickSource::timer) system_call(SYS_timer_delete, ticks.timer);
  ticks.event.close();
  ticks.major_faults.close();
  ticks.source = TickSource::none;
  release_ticks();
  withdraw_signal_stack(thread);
}

uint64_t ticks_bequest() { return host_blocks_tick_signal() ? 1 : 0; }

// The kernel restarts a fork that finds a signal pending, which a large process might never get past.
void ticks_before_fork() { hold_ticks(); }

void ticks_after_fork_in_parent() { release_ticks(); }

void ticks_after_fork_in_child() {
  adopt_tick_signal();
  for (const Thread& thread : thread_slots()) {
    thread_ticks[thread.index].event.close_inherited();
    thread_ticks[thread.index].major_faults.close_inherited();
    thread_ticks[thread.index].source = TickSource::none;
  }
  if (const Thread* thread = current_thread()) withdraw_signal_stack(*thread);
  release_ticks();
}

}  // namespace assay::probe
