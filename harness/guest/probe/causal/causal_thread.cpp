#include "harness/guest/probe/causal/causal_thread.hpp"

#include <algorithm>

#include "harness/guest/probe/causal/windows.hpp"
#include "harness/guest/probe/unwind/step_cache.hpp"

namespace assay::probe {
namespace {

struct alignas(64) CausalSlot {
  CausalThread state;
};
constinit std::array<CausalSlot, kMostThreads> causal_slots{};
constinit std::atomic<uint32_t> live_threads{0};
ASSAY_PROBE_TLS CausalThread* own_causal = nullptr;

}  // namespace

bool start_causal_thread(Thread& thread, uint64_t site_key, int64_t delay_ns) {
  CausalThread& self = causal_slots[thread.index].state;
  if (self.sites == nullptr) {
    self.sites = static_cast<SiteCache*>(map_memory(sizeof(SiteCache)));
    if (self.sites == nullptr) return false;
    take_page_faults(self.sites, sizeof(SiteCache));
    take_page_faults(thread.recent_steps, sizeof(RecentSteps));
  }
  self.thread = &thread;
  self.role = std::min(thread.index, kRoles - 1);
  self.is_busy = false;
  ++self.segment;
  self.clock.start(self.role, site_with_key(site_key, self.role), delay_ns);
  ++live_threads;
  own_causal = &self;
  return true;
}

void stop_causal_thread() {
  CausalThread* self = own_causal;
  if (self == nullptr) return;
  own_causal = nullptr;
  self->clock.stop();
  --live_threads;
}

void forget_causal_threads() {
  own_causal = nullptr;
  live_threads = 0;
  for (const Thread& thread : thread_slots()) {
    if (SiteCache* sites = causal_slots[thread.index].state.sites) sites->clear();
  }
}

CausalThread* own_causal_thread() { return own_causal; }

uint32_t live_causal_threads() { return live_threads.load(std::memory_order_relaxed); }

CausalThread* occupy_thread() {
  CausalThread* self = own_causal;
  if (self == nullptr || self->is_busy) return nullptr;
  self->is_busy = true;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  self->clock.advance(monotonic_ns());
  return self;
}

void settle_debts(CausalThread& self) {
  self.clock.catch_up();
  check_progress(self.clock);
}

void resume_at(CausalThread& self, Site site) {
  self.clock.run_from(site);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  self.is_busy = false;
}

CausalThread* enter_hook(uintptr_t caller) {
  CausalThread* self = occupy_thread();
  if (self == nullptr) return nullptr;
  ++self->segment;
  self->site_before = self->clock.site();
  self->hook_site = self->sites->find(*self->thread, self->role, caller);
  note_active_thread(self->role);
  settle_debts(*self);
  return self;
}

}  // namespace assay::probe
