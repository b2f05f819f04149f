#include "harness/guest/probe/cpu/tick_signal.hpp"

#include "harness/guest/probe/core/lifecycle.hpp"
#include "harness/guest/probe/core/system.hpp"

/// glibc's own name for sigaction, which neither our wrapper nor a sanitiser's hides.
extern "C" int assay_plain_sigaction(int, const struct sigaction*, struct sigaction*) __asm__("__sigaction");

namespace assay::probe {
namespace {

using SignalBits = uint64_t;
constexpr SignalBits kTickBit = SignalBits{1} << (kTickSignal - 1);

struct TickSignal {
  TickListener listener;
  long owner = 0;  ///< The child of a vfork shares this memory, but not our handlers.
  /// A new action is written beside the current one, so that a handler never reads half of it.
  std::array<struct sigaction, 4> host_actions{};
  std::atomic<uint32_t> next_action{1};
  std::atomic<uint32_t> current_action{0};

  const struct sigaction& host_action() const { return host_actions[current_action]; }
};
constinit TickSignal tick_signal;
ASSAY_PROBE_TLS bool host_blocks = false;
ASSAY_PROBE_TLS bool is_muted = false;
ASSAY_PROBE_TLS bool blocked_before_hold = false;

SignalBits change_mask(int how, SignalBits bits) {
  SignalBits before = 0;
  system_call(SYS_rt_sigprocmask, how, &bits, &before, kKernelSignalSetBytes);
  return before;
}

SignalBits bits_of(const sigset_t& set) {
  SignalBits bits = 0;
  __builtin_memcpy(&bits, &set, sizeof(bits));
  return bits;
}

bool is_owner() { return tick_signal.owner == system_call(SYS_getpid); }

bool host_has_handler() {
  const sighandler_t handler = tick_signal.host_action().sa_handler;
  return handler != SIG_DFL && handler != SIG_IGN;
}

void set_muted(bool muted) {
  if (muted == is_muted || !is_owner()) return;
  is_muted = muted;
  tick_signal.listener.mute(muted);
}

void set_host_action(const struct sigaction& action) {
  const uint32_t index = tick_signal.next_action++ % tick_signal.host_actions.size();
  tick_signal.host_actions[index] = action;
  tick_signal.current_action = index;
}

[[gnu::noinline]] void forward_to_host(siginfo_t* info, ucontext_t* context) {
  if (!host_has_handler()) return;
  const struct sigaction action = tick_signal.host_action();
  if ((action.sa_flags & SA_RESETHAND) != 0) set_host_action({});
  const SignalBits itself = (action.sa_flags & SA_NODEFER) != 0 ? 0 : kTickBit;
  change_mask(SIG_SETMASK, bits_of(context->uc_sigmask) | bits_of(action.sa_mask) | itself);
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(kTickSignal, info, context);
  } else {
    action.sa_handler(kTickSignal);
  }
}

void on_tick_signal(int /*number*/, siginfo_t* info, void* context) {
  const bool from_timer = info->si_code == SI_TIMER && info->si_value.sival_int == kTickTimerMark;
  if (from_timer || info->si_code == POLL_IN) {
    tick_signal.listener.on_tick(*info, *static_cast<ucontext_t*>(context));
  } else {
    forward_to_host(info, static_cast<ucontext_t*>(context));
  }
}

}  // namespace

bool install_tick_signal(TickListener listener) {
  if (tick_signal.owner != 0) return true;
  tick_signal.listener = listener;
  struct sigaction action {};
  action.sa_sigaction = on_tick_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  sigfillset(&action.sa_mask);
  if (assay_plain_sigaction(kTickSignal, &action, tick_signal.host_actions.data()) != 0) return false;
  tick_signal.owner = system_call(SYS_getpid);
  return true;
}

void adopt_tick_signal() {
  if (tick_signal.owner != 0) tick_signal.owner = system_call(SYS_getpid);
}

void admit_tick_signal(Thread& thread) {
  stack_t stack{};
  if (system_call(SYS_sigaltstack, nullptr, &stack) == 0 && (stack.ss_flags & SS_DISABLE) != 0) {
    stack = {.ss_sp = thread.signal_stack.data(), .ss_flags = 0, .ss_size = thread.signal_stack.size()};
    system_call(SYS_sigaltstack, &stack, nullptr);
  }
  const SignalBits before = change_mask(SIG_UNBLOCK, host_has_handler() ? 0 : kTickBit);
  host_blocks = thread.inherited != 0 || (before & kTickBit) != 0;
  is_muted = false;
}

// The linked probe would not see the host unblock the signal.
void mute_ticks_if_blocked() { set_muted(!kIsLinkedProbe && host_blocks && host_has_handler()); }

void withdraw_signal_stack(const Thread& thread) {
  stack_t stack{};
  if (system_call(SYS_sigaltstack, nullptr, &stack) != 0 || stack.ss_sp != thread.signal_stack.data()) return;
  stack = {.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
  system_call(SYS_sigaltstack, &stack, nullptr);
}

void hold_ticks() { blocked_before_hold = (change_mask(SIG_BLOCK, kTickBit) & kTickBit) != 0; }

void release_ticks() {
  if (!blocked_before_hold) change_mask(SIG_UNBLOCK, kTickBit);
}

bool is_tick_signal(int number) { return number == kTickSignal && tick_signal.owner != 0; }

bool host_blocks_tick_signal() { return host_blocks; }

void exchange_host_action(const struct sigaction* action, struct sigaction* previous) {
  const struct sigaction before = tick_signal.host_action();
  if (action != nullptr && is_owner()) {
    set_host_action(*action);
    mute_ticks_if_blocked();
    if (host_blocks && host_has_handler()) change_mask(SIG_BLOCK, kTickBit);
  }
  if (previous != nullptr) *previous = before;
}

int change_host_mask(SetSignalMask* real, int how, const sigset_t* set, sigset_t* previous) {
  if (tick_signal.owner == 0) return real(how, set, previous);
  const bool blocked_before = host_blocks;
  const bool hides_blocking = !host_has_handler();
  bool blocked_after = blocked_before;
  sigset_t wanted;
  if (set != nullptr) {
    wanted = *set;
    const bool is_named = (bits_of(wanted) & kTickBit) != 0;
    if (is_named || how == SIG_SETMASK) blocked_after = is_named && how != SIG_UNBLOCK;
    if (hides_blocking && how != SIG_UNBLOCK) sigdelset(&wanted, kTickSignal);
  }
  if (blocked_after && !hides_blocking) set_muted(true);
  const int result = real(how, set != nullptr ? &wanted : nullptr, previous);
  if (result == 0) host_blocks = blocked_after;
  mute_ticks_if_blocked();
  if (result != 0) return result;
  if (previous != nullptr && hides_blocking && blocked_before) sigaddset(previous, kTickSignal);
  return 0;
}

}  // namespace assay::probe
