#include "harness/guest/probe/causal/waits.hpp"

#include <algorithm>

#include "harness/guest/probe/causal/records.hpp"
#include "harness/guest/probe/causal/windows.hpp"
#include "harness/guest/probe/core/timed_part.hpp"

namespace assay::probe {
namespace {

/// A call that returned sooner never left its core.
constexpr int64_t kShortestBlockNs = 3'000;

struct Release {
  int64_t time_ns;
  int64_t delay_ns;
  uint64_t site;
  uint64_t site_before;
  uint32_t role;
  uint32_t thread;
};

/// The last release of the objects that share this slot. Two at once may leave a mixture of both.
struct alignas(64) ReleaseSlot {
  std::atomic<int32_t> waiters{0};
  WaitObject object = 0;
  Release last{};
};
constinit std::array<ReleaseSlot, 1024> release_slots{};

ReleaseSlot& slot_of(WaitObject object) {
  return release_slots[(scatter(object) >> 32) % release_slots.size()];
}

/// Another thread's release of `object` during the wait. Its time is 0 if there was none.
Release take_release(const CausalThread& self, WaitObject object) {
  if (object == 0) return {};
  ReleaseSlot& slot = slot_of(object);
  slot.waiters.fetch_sub(1, std::memory_order_relaxed);
  Release& last = slot.last;
  const Release release{load_relaxed(last.time_ns), load_relaxed(last.delay_ns),
                        load_relaxed(last.site),    load_relaxed(last.site_before),
                        load_relaxed(last.role),    load_relaxed(last.thread)};
  const bool is_ours = load_relaxed(slot.object) == object && release.thread != self.thread->index;
  return is_ours && release.time_ns >= self.wait_began_ns ? release : Release{};
}

bool is_queue_wait(Waited kind) { return kind > Waited::lock && kind != Waited::join; }

}  // namespace

void prepare_waits() { take_page_faults(&release_slots, sizeof(release_slots)); }

bool may_have_waiters(WaitObject object) {
  return slot_of(object).waiters.load(std::memory_order_relaxed) != 0;
}

void release_object(const CausalThread& self, WaitObject object) {
  if (!may_have_waiters(object)) return;
  ReleaseSlot& slot = slot_of(object);
  store_relaxed(slot.object, object);
  store_relaxed(slot.last.time_ns, self.clock.now_ns());
  store_relaxed(slot.last.delay_ns, self.clock.delay_ns());
  store_relaxed(slot.last.site, self.hook_site.key());
  store_relaxed(slot.last.site_before, self.site_before.key());
  store_relaxed(slot.last.role, self.role);
  store_relaxed(slot.last.thread, self.thread->index);
}

void release_hook(uintptr_t caller, WaitObject object) {
  CausalThread* self = enter_hook(caller);
  if (self == nullptr) return;
  release_object(*self, object);
  leave_hook(*self);
}

void begin_wait(CausalThread& self, WaitObject object, WaitObject other) {
  self.wait_began_ns = self.clock.now_ns();
  self.awaited = {object, other};
  for (const WaitObject each : self.awaited) {
    if (each != 0) slot_of(each).waiters.fetch_add(1, std::memory_order_relaxed);
  }
  self.clock.wait_at(self.hook_site);
}

void end_wait(CausalThread& self, Waited kind, uint64_t mark) {
  const int64_t now_ns = monotonic_ns();
  self.clock.advance(now_ns);
  const int64_t waited_ns = now_ns - self.wait_began_ns;
  const Release release = take_release(self, self.awaited[0]);
  const Release other_release = take_release(self, self.awaited[1]);
  if (kind == Waited::io && release.time_ns != 0) kind = Waited::pipe;

  WaitEdge edge{.site = self.hook_site.key(), .kind = kind, .mark = mark};
  if (kind > Waited::marked) {
    const int64_t waker_delay_ns = release.time_ns != 0 ? std::max(release.delay_ns, other_release.delay_ns)
                                                        : leading_delay(now_ns).delay_ns;
    self.clock.absorb(waker_delay_ns, waited_ns);
    edge = {edge.site, release.site, release.site_before, release.role, kind, mark};
    if (is_queue_wait(kind) && waited_ns >= kShortestBlockNs)
      note_blocked_thread(self.role, self.wait_began_ns);
  }
  const int64_t began_ns = accounts_began_ns();
  if (began_ns != 0 && now_ns > began_ns && is_in_scope())
    record_wait(edge, std::min(waited_ns, now_ns - began_ns));
}

}  // namespace assay::probe
