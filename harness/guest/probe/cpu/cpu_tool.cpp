#include "harness/guest/probe/cpu/cpu_tool.hpp"

#include <algorithm>

#include "harness/guest/probe/core/modules.hpp"
#include "harness/guest/probe/core/system.hpp"
#include "harness/guest/probe/core/timed_part.hpp"
#include "harness/guest/probe/cpu/samples.hpp"
#include "harness/guest/probe/cpu/ticker.hpp"
#include "harness/guest/probe/cpu/watcher.hpp"

namespace assay::probe {
namespace {

constexpr uint64_t kShortestWatchPeriodNs = 1'000'000;
constexpr uint64_t kLongestWatchPeriodNs = 20'000'000;

constinit SamplerSettings cpu_settings;
constinit bool has_cpu_settings = false;

bool uses_ticks() { return cpu_settings.event != Event::context_switches; }
bool uses_watcher() {
  return cpu_settings.event == Event::context_switches || cpu_settings.event == Event::wall_time;
}

void sample_tick(Thread& thread, const ucontext_t& context, const Tick& tick) {
  if (!is_in_scope()) {
    add_relaxed(cpu_summary().outside_timed_part, 1);
    return;
  }
  if (tick.overlooked != 0) add_relaxed(cpu_summary().lost_in_kernel, tick.overlooked);
  const Stack stack = unwind_context(context, thread.frames, thread.recent_steps);
  // A counter's interrupt can land in the kernel, whose addresses do not fit a frame.
  if (tick.event_pc != 0 && tick.event_pc <= kFrameAddressMask) stack.frames[0] = frame_at(tick.event_pc);
  add_sample(stack, SampleKind::running, tick.weight);
}

bool start_sampling_process() {
  if (!has_cpu_settings) cpu_settings = sampler_settings_from_environment();
  has_cpu_settings = true;
  if (cpu_settings.event == Event::context_switches) prepare_watcher(kSwitchWatch, kShortestWatchPeriodNs);
  if (cpu_settings.event == Event::wall_time) {
    prepare_watcher(kWaitWatch,
                    std::clamp(cpu_settings.period_ns(), kShortestWatchPeriodNs, kLongestWatchPeriodNs));
  }
  return start_samples() && (!uses_ticks() || prepare_ticks(cpu_settings, sample_tick));
}

void start_sampling_thread(Thread& thread) {
  bool is_sampled = !uses_watcher() || watch_thread(thread);
  if (uses_ticks()) {
    const TickSource source = start_ticks(thread);
    is_sampled = is_sampled && source != TickSource::none;
    if (source == TickSource::timer && cpu_settings.engine == Engine::perf)
      add_relaxed(cpu_summary().timer_threads, 1);
  }
  if (!is_sampled) add_relaxed(cpu_summary().unsampled_threads, 1);
}

void stop_sampling_thread(Thread& thread) {
  if (uses_ticks()) stop_ticks(thread);
  if (uses_watcher()) unwatch_thread(thread);
}

void pause_sampling_for_fork() {
  watcher_before_fork();
  ticks_before_fork();
}

void resume_sampling_in_parent() {
  ticks_after_fork_in_parent();
  watcher_after_fork_in_parent();
}

void drop_parents_sampling() {
  ticks_after_fork_in_child();
  watcher_after_fork_in_child();
}

}  // namespace

const Tool kCpuTool = {
    .name = "cpu",
    .process_started = start_sampling_process,
    .bequest = ticks_bequest,
    .thread_started = start_sampling_thread,
    .thread_stopping = stop_sampling_thread,
    .before_fork = pause_sampling_for_fork,
    .after_fork_in_parent = resume_sampling_in_parent,
    .after_fork_in_child = drop_parents_sampling,
    .process_exiting = watcher_process_exiting,
};

}  // namespace assay::probe
