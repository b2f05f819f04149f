// What the allocation hooks report to. It calls no allocator, throws nothing and leaves errno alone.
//
// One short lock puts the events of all threads in one order, which is what makes the peak exact.
#pragma once

#include "harness/guest/probe/heap/ledger.hpp"

namespace assay::probe {

/// What the hooks of one thread tell each other.
struct HookState {
  bool is_busy = false;
  const void* last_recorded = nullptr;
  /// The C++ runtime's operator new asks malloc for 1 byte in place of 0, and rounds up to the alignment.
  /// While it runs, a request between these two is for `new_size` bytes.
  size_t new_size = 0;
  size_t new_size_limit = 0;
};
inline ASSAY_PROBE_TLS HookState hook_state;

/// While one exists, the thread's hooks only forward: what the probe, the loader on its behalf, or the
/// allocator itself allocates is not the host's. No exception may pass through it.
class HookGuard {
 public:
  HookGuard() : was_busy_(hook_state.is_busy) { set_busy(true); }
  ~HookGuard() { set_busy(was_busy_); }
  HookGuard(const HookGuard&) = delete;
  HookGuard& operator=(const HookGuard&) = delete;

  /// Whether this call is to be recorded. The first one starts the probe, since libraries allocate before any
  /// constructor of ours has run.
  bool records() const;

 private:
  static void set_busy(bool is_busy) {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    hook_state.is_busy = is_busy;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

  bool was_busy_;
};

/// Before a library is unloaded, and at the end. One that never calls malloc shows in no stack, yet may have
/// an allocator of its own.
void note_libraries();

// All of these need a guard that records(). A block is recorded after the allocator hands it out and before
// it takes it back, so that two threads never hold the same address.

/// A null address is a failed allocation.
void record_allocation(void* address, size_t requested, const HookFrame& hook);
void record_free(void* address, const HookFrame& hook);

/// A free in two steps, for realloc, which may fail. One of the two others follows set_block_aside.
Block set_block_aside(void* address);
void record_free(const Block& block, const HookFrame& hook);
void put_block_back(void* address, const Block& block);

/// After a library was unloaded.
void forget_code_addresses();

}  // namespace assay::probe
