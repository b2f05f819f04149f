// The causal profiler as a tool of the probe's core; causal_format.hpp says how it works.
#include <cstring>

#include "harness/guest/probe/causal/core_time.hpp"
#include "harness/guest/probe/causal/mark_hooks.hpp"
#include "harness/guest/probe/causal/marks.hpp"
#include "harness/guest/probe/causal/plan.hpp"
#include "harness/guest/probe/causal/records.hpp"
#include "harness/guest/probe/causal/span_sampler.hpp"
#include "harness/guest/probe/causal/waits.hpp"
#include "harness/guest/probe/causal/windows.hpp"
#include "harness/guest/probe/core/lifecycle.hpp"
#include "harness/guest/probe/core/timed_part.hpp"
#include "harness/guest/probe/cpu/ticker.hpp"

namespace assay::probe {
namespace {

constexpr uint64_t kBriefThreadNs = 10'000'000;

/// What a new thread takes over from the one that created it.
struct Bequest {
  uint64_t for_ticks = 0;
  uint64_t site_key = 0;
  int64_t delay_ns = 0;
};
constinit std::array<Bequest, kMostThreads> bequests{};
constinit std::atomic<uint64_t> next_bequest{0};
constinit SamplerSettings causal_sampler;
constinit bool has_read_request = false;

void take_causal_sample(Thread& thread, const ucontext_t& context, const Tick& /*tick*/) {
  CausalThread* self = occupy_thread();
  if (self == nullptr) return;
  const Site site = self->clock.site();
  if (site.record != nullptr && accounts_began_ns() != 0 && is_in_scope()) {
    const Stack stack = unwind_context(context, thread.frames, thread.recent_steps);
    record_sample({.site = site.key(),
                   .role = self->role,
                   .stack = record_stack(stack),
                   .time_ns = self->clock.now_ns(),
                   .segment = self->segment});
    shorten_sampled_spans(self->clock.follow_sample(stack.frames));
  }
  settle_debts(*self);
  resume_at(*self, site);
}

bool start_causal_process() {
  if (!has_read_request) {
    causal_sampler = sampler_settings_from_environment();
    load_causal_plan();
    prepare_waits();
    has_read_request = true;
  }
  if (!start_causal_records()) return false;
  reset_virtual_time();
  reset_windows();
  listen_to_brackets(count_timed_calls);
  return prepare_ticks(causal_sampler, take_causal_sample);
}

uint64_t bequeath() {
  Bequest bequest{ticks_bequest(), 1, 0};
  if (CausalThread* self = enter_hook(ASSAY_CALLER)) {
    bequest.site_key = mix_key(self->hook_site.key(), 1);
    bequest.delay_ns = self->clock.delay_ns();
    leave_hook(*self);
  }
  const uint64_t index = next_bequest++ % bequests.size();
  bequests[index] = bequest;
  return index;
}

void follow_causal_thread(Thread& thread) {
  const Bequest bequest = bequests[thread.inherited];
  thread.inherited = bequest.for_ticks;
  const bool is_followed = start_causal_thread(thread, bequest.site_key, bequest.delay_ns);
  if (start_ticks(thread) == TickSource::none || !is_followed)
    add_relaxed(causal_summary().unsampled_threads, 1);
  start_span_sampler();
}

void end_causal_thread(Thread& thread) {
  hand_in_visits();
  release_hook(ASSAY_CALLER, pthread_self());
  stop_ticks(thread);
  stop_causal_thread();
  // Reading it would hold up the thread that joins a brief one.
  if (read_clock_ns(CLOCK_THREAD_CPUTIME_ID) > kBriefThreadNs) record_core_time(thread.id);
}

void drop_parents_experiments() {
  hand_in_visits();  // The counts are about to be reset.
  forget_causal_threads();
  listen_to_brackets(nullptr);
  unlock_marks();
  forget_span_sampler();
  ticks_after_fork_in_child();
}

void end_causal_process() {
  hand_in_visits();
  CausalThread* self = occupy_thread();
  record_progress(monotonic_ns());
  for (const Thread& thread : thread_slots()) {
    if (thread.state == Thread::State::running) record_core_time(thread.id);
  }
  if (self != nullptr) resume_at(*self, self->clock.site());
}

constexpr Tool kCausalTool = {
    .name = "causal",
    .process_started = start_causal_process,
    .bequest = bequeath,
    .thread_started = follow_causal_thread,
    .thread_stopping = end_causal_thread,
    .before_fork = ticks_before_fork,
    .after_fork_in_parent = ticks_after_fork_in_parent,
    .after_fork_in_child = drop_parents_experiments,
    .process_exiting = end_causal_process,
};

}  // namespace

const Tool* find_tool(const char* name) {
  return std::strcmp(name, kCausalTool.name) == 0 ? &kCausalTool : nullptr;
}

}  // namespace assay::probe
