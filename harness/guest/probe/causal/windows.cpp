#include "harness/guest/probe/causal/windows.hpp"

#include <algorithm>
#include <bit>

#include "harness/guest/probe/causal/marks.hpp"
#include "harness/guest/probe/causal/plan.hpp"
#include "harness/guest/probe/causal/records.hpp"
#include "harness/guest/probe/core/system.hpp"

namespace assay::probe {
namespace {

constexpr int64_t kRecordingPeriodNs = 1'000'000;

/// A window leads in, so that every thread has the new speed-up. It then settles: a queue that is filling or
/// draining hides the slowest stage, and shows in that fewer threads than usual have to wait. The rest is
/// measured.
enum class Phase : uint8_t { before_first, leading_in, settling, measuring };

/// Used by one thread at a time.
struct WindowRun {
  Phase phase = Phase::before_first;
  uint64_t windows = 0;
  uint64_t visits = 0;  ///< In each measured part of this experiment.
  bool is_settled = false;
  WindowCounts start{};
  CausalExperimentRecord experiment{};
  Jitter jitter;
  int64_t past_delay_ns = 0;
  uint64_t recorded_visits = 0;
};
constinit WindowRun window_run;

struct WindowSignals {
  std::atomic<bool> is_locked{false};
  std::atomic<int64_t> next_recording_ns{0};
  std::atomic<int64_t> phase_began_ns{0};
  std::atomic<uint64_t> active_roles{0};
  std::atomic<uint64_t> blocked_roles{0};
};
constinit WindowSignals window_signals;

struct alignas(64) UntimedParts {
  std::atomic<int64_t> open_brackets{0};
  std::atomic<int64_t> left_at_ns{0};  ///< 0 inside a timed part.
  std::atomic<int64_t> left_with_delay_ns{0};
  std::atomic<int64_t> real_ns{0};
  std::atomic<int64_t> delay_ns{0};
};
constinit UntimedParts untimed;

void add_role(std::atomic<uint64_t>& roles, uint32_t role) {
  const uint64_t bit = uint64_t{1} << role;
  if ((roles.load(std::memory_order_relaxed) & bit) == 0) roles.fetch_or(bit, std::memory_order_relaxed);
}

WindowCounts read_counts(const ThreadClock& clock) {
  WindowCounts counts{.real_ns = clock.now_ns() - untimed.real_ns,
                      .delay_ns = clock.window_delay_ns() - untimed.delay_ns,
                      .paused_ns = total_paused_ns()};
  for (size_t index = 0; index < kMostProgressPoints; ++index) {
    const Mark* mark = planned_mark(index);
    if (mark == nullptr) continue;
    counts.visits[index] = static_cast<int64_t>(mark->visits.count);
    counts.in_flight_ns[index] = static_cast<int64_t>(mark->span_reading(clock.virtual_ns()));
  }
  return counts;
}

WindowCounts counts_since(const WindowCounts& start, WindowCounts end) {
  end.real_ns -= start.real_ns;
  end.delay_ns -= start.delay_ns;
  end.paused_ns -= start.paused_ns;
  for (size_t index = 0; index < kMostProgressPoints; ++index) {
    end.visits[index] -= start.visits[index];
    end.in_flight_ns[index] = Mark::span_time_between(start.in_flight_ns[index], end.in_flight_ns[index]);
  }
  return end;
}

void enter_phase(Phase phase, int64_t now_ns) {
  window_run.phase = phase;
  window_signals.phase_began_ns = now_ns;
  window_signals.active_roles = 0;
  window_signals.blocked_roles = 0;
}

bool is_baseline_window() {
  return (window_run.windows % 2 == 0) == (window_run.experiment.planned.baseline_first != 0);
}

// Each of these four returns the visits until the next step.

uint64_t begin_window(ThreadClock& clock) {
  const CausalPlan& plan = *causal_plan();
  if (window_run.windows % 2 == 0) {
    window_run.experiment.planned = plan.schedule[window_run.windows / 2 % kScheduleLength];
    // A fixed length could stay in step with the program's own cycles.
    const uint64_t spread = plan.window_visits / 3;
    window_run.visits = window_run.jitter.between(plan.window_visits - spread, plan.window_visits + spread);
  }
  const PlannedExperiment& planned = window_run.experiment.planned;
  window_run.past_delay_ns += clock.window_delay_ns();
  begin_speedup(planned.target, is_baseline_window() ? 0 : planned.speedup_percent, clock.now_ns());
  clock.advance(clock.now_ns());
  enter_phase(Phase::leading_in, clock.now_ns());
  return window_run.jitter.between(window_run.visits / 5, window_run.visits / 2);
}

uint64_t begin_measuring(const ThreadClock& clock, bool is_settled) {
  enter_phase(Phase::measuring, clock.now_ns());
  window_run.is_settled = is_settled;
  window_run.start = read_counts(clock);
  return window_run.visits;
}

uint64_t settle(const ThreadClock& clock) {
  if (window_run.phase != Phase::settling) enter_phase(Phase::settling, clock.now_ns());
  const CausalPlan& plan = *causal_plan();
  if (static_cast<uint32_t>(std::popcount(window_signals.blocked_roles.load())) >= plan.blocked_threads)
    return begin_measuring(clock, true);
  if (clock.now_ns() - window_signals.phase_began_ns > plan.longest_settling_ns)
    return begin_measuring(clock, false);
  return window_run.visits / 8;
}

uint64_t end_window(ThreadClock& clock) {
  CausalExperimentRecord& experiment = window_run.experiment;
  MeasuredWindow& window = is_baseline_window() ? experiment.baseline : experiment.sped_up;
  window = {.counts = counts_since(window_run.start, read_counts(clock)),
            .active_threads = static_cast<uint16_t>(std::popcount(window_signals.active_roles.load())),
            .blocked_threads = static_cast<uint16_t>(std::popcount(window_signals.blocked_roles.load())),
            .is_settled = window_run.is_settled ? 1U : 0U};
  if (++window_run.windows % 2 == 0) record_experiment(experiment);
  return begin_window(clock);
}

bool is_step_due(const Mark* pace) {
  return pace != nullptr && pace->visits.count.load(std::memory_order_relaxed) >=
                                pace->due_visits.load(std::memory_order_relaxed);
}

void take_step(ThreadClock& clock, Mark& pace) {
  const uint64_t visits = window_run.phase == Phase::before_first ? begin_window(clock)
                          : window_run.phase == Phase::measuring  ? end_window(clock)
                                                                  : settle(clock);
  pace.due_visits = pace.visits.count + std::max<uint64_t>(visits, 1);
}

void write_progress(int64_t now_ns) {
  window_signals.next_recording_ns = now_ns + kRecordingPeriodNs;
  CausalSummaryRecord& summary = causal_summary();
  uint64_t visits = 0;
  size_t count = 0;
  for (const Mark& mark : all_marks()) {
    summary.marks[count] = {mark.name, mark.visits.count};
    visits += summary.marks[count++].visits;
  }
  summary.mark_count = count;
  summary.first_progress_ns = accounts_began_ns();
  if (summary.first_progress_ns == 0) return;
  const int64_t left_at_ns = untimed.left_at_ns;
  summary.observed_ns = (left_at_ns != 0 ? left_at_ns : now_ns) - summary.first_progress_ns -
                        untimed.real_ns - (window_run.past_delay_ns - untimed.delay_ns);
  if (visits == window_run.recorded_visits) return;
  window_run.recorded_visits = visits;
  summary.last_progress_ns = now_ns;
  summary.progress_ns = summary.observed_ns;
}

}  // namespace

void reset_windows() {
  window_run = {};
  window_run.jitter.seed(monotonic_ns());
  window_signals.is_locked = false;
  untimed.left_at_ns = untimed.real_ns = untimed.delay_ns = 0;
  for (Mark& mark : all_marks()) {
    mark.untimed_begins.count -= mark.is_sampled ? mark.visits.count.load() : 0;
    mark.visits.count = 0;
    mark.due_visits = 1;
  }
}

void note_first_progress() {
  if (accounts_began_ns() == 0) begin_accounts(monotonic_ns());
}

void check_progress(ThreadClock& clock) {
  Mark* pace = planned_mark(0);
  const bool is_recording_due =
      clock.now_ns() >= window_signals.next_recording_ns.load(std::memory_order_relaxed);
  if (!is_step_due(pace) && !is_recording_due) return;
  if (untimed.left_at_ns != 0 || window_signals.is_locked.exchange(true, std::memory_order_acquire)) return;
  if (is_step_due(pace)) {
    note_first_progress();
    take_step(clock, *pace);
  }
  if (is_recording_due) write_progress(clock.now_ns());
  window_signals.is_locked.store(false, std::memory_order_release);
}

void record_progress(int64_t now_ns) {
  if (window_signals.is_locked.exchange(true)) return;
  write_progress(now_ns);
  window_signals.is_locked = false;
}

void note_active_thread(uint32_t role) { add_role(window_signals.active_roles, role); }

void note_blocked_thread(uint32_t role, int64_t since_ns) {
  if (since_ns >= window_signals.phase_began_ns.load(std::memory_order_relaxed))
    add_role(window_signals.blocked_roles, role);
}

void enter_timed_part(const ThreadClock& clock) {
  if (untimed.open_brackets++ != 0 || untimed.left_at_ns == 0) return;
  const int64_t real_ns = std::max<int64_t>(clock.now_ns() - untimed.left_at_ns, 0);
  untimed.real_ns += real_ns;
  untimed.delay_ns += std::clamp<int64_t>(clock.delay_ns() - untimed.left_with_delay_ns, 0, real_ns);
  untimed.left_at_ns = 0;
}

void leave_timed_part(const ThreadClock& clock) {
  if (--untimed.open_brackets != 0) return;
  untimed.left_with_delay_ns = clock.delay_ns();
  untimed.left_at_ns = clock.now_ns();
}

}  // namespace assay::probe
