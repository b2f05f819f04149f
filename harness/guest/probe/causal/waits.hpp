// Carries delays from a thread that releases something to those that waited for it, and notes who waited for
// whom. Safe in a signal handler, and errno never changes. All of it runs between enter_hook and leave_hook.
#pragma once

#include "harness/guest/probe/causal/causal_thread.hpp"
#include "harness/guest/probe/core/next_symbol.hpp"

/// Defines the wrapper of a function of the C library, and `next_<name>`, which holds that function. It is
/// looked up at start, because the host may first call it from a signal handler.
#define ASSAY_VERSIONED_HOOK(version, Result, name, ...)                        \
  static constinit NextSymbol<Result(__VA_ARGS__)> next_##name(#name, version); \
  [[gnu::constructor(101)]] static void find_##name() { next_##name.get(); }    \
  ASSAY_PROBE_EXPORT Result assay_hook_##name(__VA_ARGS__) __asm__(#name);      \
  Result assay_hook_##name(__VA_ARGS__)
#define ASSAY_HOOK(Result, name, ...) ASSAY_VERSIONED_HOOK(nullptr, Result, name, __VA_ARGS__)

namespace assay::probe {

template <typename T>
WaitObject object_at(T* address) {
  return reinterpret_cast<WaitObject>(address);
}

/// Once, before any hook.
void prepare_waits();

/// May be called outside a hook.
bool may_have_waiters(WaitObject object);

/// Just before the call that lets the waiters of `object` go on.
void release_object(const CausalThread& self, WaitObject object);

/// A whole hook that only releases.
void release_hook(uintptr_t caller, WaitObject object);

/// Just before a call that may block until one of the objects is released.
void begin_wait(CausalThread& self, WaitObject object, WaitObject other = 0);

/// Just after it. A wait of kind `io` that a thread of this process ended counts as `pipe`. Debts that arose
/// after the release, or in a wait that no thread ended, remain to be settled.
void end_wait(CausalThread& self, Waited kind, uint64_t mark = 0);

/// A whole hook around `call`. `kind_of` tells the kind of wait from its result.
auto wait_hook(uintptr_t caller, WaitObject object, auto call, auto kind_of) {
  CausalThread* self = enter_hook(caller);
  if (self == nullptr) return call();
  begin_wait(*self, object);
  const auto result = call();
  end_wait(*self, kind_of(result));
  settle_debts(*self);
  leave_hook(*self);
  return result;
}

constexpr auto always(Waited kind) {
  return [kind](auto /*result*/) { return kind; };
}

}  // namespace assay::probe
