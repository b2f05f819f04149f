// What a thread does in every hook. Safe in a signal handler, and errno never changes.
#pragma once

#include "harness/guest/probe/causal/virtual_clock.hpp"
#include "harness/guest/probe/core/system.hpp"

/// Where the hook that this stands in was called from.
#define ASSAY_CALLER reinterpret_cast<uintptr_t>(__builtin_return_address(0))

namespace assay::probe {

/// A lock, queue or anything else that one thread waits on and another releases. 0 is none.
using WaitObject = uintptr_t;

struct CausalThread {
  Thread* thread = nullptr;
  uint32_t role = 0;
  ThreadClock clock;
  SiteCache* sites = nullptr;
  uint64_t segment = 0;
  /// In a hook or a wait. Samples, and hooks below that one, then leave the thread alone.
  volatile bool is_busy = false;

  Site hook_site;    ///< Of the hook that it is in.
  Site site_before;  ///< Of the segment that this hook ended.
  int64_t wait_began_ns = 0;
  std::array<WaitObject, 2> awaited{};
};

/// Both are called on the thread itself.
bool start_causal_thread(Thread& thread, uint64_t site_key, int64_t delay_ns);
void stop_causal_thread();
/// For the child of a fork.
void forget_causal_threads();

/// Null on a thread that is not followed.
CausalThread* own_causal_thread();
uint32_t live_causal_threads();

/// Makes the calling thread busy, and brings its clock up to date. Null if it is busy already or not
/// followed.
CausalThread* occupy_thread();
/// Pauses as long as is owed, and lets the experiments go on.
void settle_debts(CausalThread& self);
/// Ends being busy, and runs on in a segment of this site.
void resume_at(CausalThread& self, Site site);

/// Ends the thread's segment, and settles its debts. Null if the hook is to do nothing; otherwise
/// `leave_hook` must follow.
CausalThread* enter_hook(uintptr_t caller);
inline void leave_hook(CausalThread& self) { resume_at(self, self.hook_site); }

}  // namespace assay::probe
