// What <assay/causal.hpp> and coz.h look up in the probe.
#include "harness/guest/probe/causal/mark_hooks.hpp"

#include <utility>

#include "harness/guest/include/assay/causal.hpp"
#include "harness/guest/probe/causal/marks.hpp"
#include "harness/guest/probe/causal/plan.hpp"
#include "harness/guest/probe/causal/span_sampler.hpp"
#include "harness/guest/probe/causal/waits.hpp"
#include "harness/guest/probe/causal/windows.hpp"
#include "harness/guest/probe/core/lifecycle.hpp"

namespace assay::probe {
namespace {

using detail::CausalEvent;

constexpr uint64_t kTimedPartKey = 2;
constexpr uint64_t kHandInsPerWindow = 256;

/// Marked waits that the thread has begun, and at which of them it really began to wait.
struct MarkedWaits {
  uint32_t depth = 0;
  uint32_t waiting_at = 0;
  Waited kind = Waited::marked;
};
ASSAY_PROBE_TLS MarkedWaits marked_waits;
ASSAY_PROBE_TLS uint64_t held_visits = 0;
constinit std::atomic<Mark*> calls_mark{nullptr};

Mark* mark_if_profiling(MarkKind kind, std::string_view name) {
  start_probe();
  return live_causal_threads() > 0 ? find_mark(kind, name) : nullptr;
}

bool add_visits(Mark& mark, uint64_t count) {
  const uint64_t visits = mark.visits.count.fetch_add(count, std::memory_order_relaxed) + count;
  if (visits < mark.due_visits.load(std::memory_order_relaxed)) return false;
  if (causal_plan() == nullptr || &mark == planned_mark(0)) note_first_progress();
  if (&mark != planned_mark(0)) mark.due_visits = UINT64_MAX;
  return true;
}

/// A visit ends no segment, so that it can stand in a tight loop.
void visit_mark(Mark& mark, uint64_t count) {
  // Threads would fight over the counter of a hot point, so each holds back a negligible part of a window.
  if (&mark == planned_mark(0) && accounts_began_ns() != 0) {
    held_visits += count;
    if (held_visits < causal_plan()->window_visits / kHandInsPerWindow) return;
    count = std::exchange(held_visits, 0);
  }
  if (!add_visits(mark, count)) return;
  if (CausalThread* self = occupy_thread()) {
    settle_debts(*self);
    resume_at(*self, self->clock.site());
  }
}

void move_span(uintptr_t caller, Mark& mark, int64_t change) {
  CausalThread* self = enter_hook(caller);
  const int64_t now_ns = self != nullptr ? self->clock.now_ns() : monotonic_ns();
  mark.move_spans(change,
                  self != nullptr ? self->clock.virtual_ns() : now_ns - leading_delay(now_ns).delay_ns);
  const bool is_due = change < 0 && add_visits(mark, 1);
  if (self == nullptr) return;
  if (is_due) check_progress(self->clock);
  leave_hook(*self);
}

void begin_marked_wait(uintptr_t caller, Mark* mark, Waited kind) {
  ++marked_waits.depth;
  CausalThread* self = enter_hook(caller);
  if (self == nullptr) return;
  marked_waits = {marked_waits.depth, marked_waits.depth, kind};
  begin_wait(*self, object_at(mark));
}

void end_marked_wait(Mark* mark) {
  if (marked_waits.depth == 0 || marked_waits.depth-- != marked_waits.waiting_at) return;
  marked_waits.waiting_at = 0;
  CausalThread* self = own_causal_thread();
  if (self == nullptr || !self->is_busy) return;
  end_wait(*self, marked_waits.kind, mark != nullptr ? mark - all_marks().data() : kMostMarks);
  settle_debts(*self);
  leave_hook(*self);
}

}  // namespace

void hand_in_visits() {
  if (held_visits != 0) add_visits(*planned_mark(0), std::exchange(held_visits, 0));
}

void count_timed_calls(int64_t depth, uint64_t calls) {
  if (calls_mark.load(std::memory_order_relaxed) == nullptr) calls_mark = find_mark(MarkKind::calls, "calls");
  Mark* mark = calls_mark;
  note_first_progress();
  CausalThread* self = occupy_thread();
  if (self == nullptr || mark == nullptr) return;
  ++self->segment;
  self->clock.catch_up();
  if (depth > 0) {
    enter_timed_part(self->clock);
    return resume_at(*self, site_with_key(kTimedPartKey, self->role));
  }
  add_visits(*mark, calls);
  check_progress(self->clock);
  leave_timed_part(self->clock);
  resume_at(*self, {});
}

ASSAY_PROBE_EXPORT void* assay_probe_causal_mark(int kind, const char* name, size_t bytes) {
  return mark_if_profiling(static_cast<MarkKind>(kind), {name, bytes});
}

ASSAY_PROBE_EXPORT void assay_probe_causal_event(void* handle, int event, uint64_t count) {
  Mark& mark = *static_cast<Mark*>(handle);
  switch (static_cast<CausalEvent>(event)) {
    case CausalEvent::visit:
      return visit_mark(mark, count);
    case CausalEvent::begin:
      return move_span(ASSAY_CALLER, mark, 1);
    case CausalEvent::end:
      return move_span(ASSAY_CALLER, mark, -1);
    case CausalEvent::wait_outside:
      return begin_marked_wait(ASSAY_CALLER, &mark, Waited::marked);
    case CausalEvent::wait_for_thread:
      return begin_marked_wait(ASSAY_CALLER, &mark, Waited::marked_thread);
    case CausalEvent::resume:
      return end_marked_wait(&mark);
    case CausalEvent::wake:
      return release_hook(ASSAY_CALLER, object_at(&mark));
  }
}

ASSAY_PROBE_EXPORT void* assay_coz_counter(int type, const char* name) __asm__("_coz_get_counter");
ASSAY_PROBE_EXPORT void assay_coz_catch_up() __asm__("_coz_add_delays");
ASSAY_PROBE_EXPORT void assay_coz_before_block() __asm__("_coz_pre_block");
ASSAY_PROBE_EXPORT void assay_coz_after_block(int was_woken) __asm__("_coz_post_block");

/// The program asks for a counter just before it first raises it.
void* assay_coz_counter(int type, const char* name) {
  constexpr int kThroughput = 1;
  constexpr int kBegin = 2;
  Mark* mark = mark_if_profiling(type == kThroughput ? MarkKind::progress : MarkKind::latency, name);
  if (mark == nullptr) return nullptr;
  if (type == kBegin) {
    mark->is_sampled = true;
    start_span_sampler();
    return &mark->untimed_begins;
  }
  if (causal_plan() == nullptr || mark == planned_mark(0)) note_first_progress();
  return &mark->visits;
}

void assay_coz_catch_up() { release_hook(ASSAY_CALLER, 0); }

void assay_coz_before_block() { begin_marked_wait(ASSAY_CALLER, nullptr, Waited::marked_thread); }

void assay_coz_after_block(int was_woken) {
  if (was_woken == 0 && marked_waits.depth == marked_waits.waiting_at) marked_waits.kind = Waited::marked;
  end_marked_wait(nullptr);
}

}  // namespace assay::probe
