// What only the preloaded form of the probe has: wrappers that keep the host from taking over or blocking the
// sampling signal by accident. An executable cannot wrap these reliably, so the linked form goes without.
#include <cerrno>
#include <csignal>

#include "harness/guest/probe/core/lifecycle.hpp"
#include "harness/guest/probe/core/next_symbol.hpp"
#include "harness/guest/probe/core/system.hpp"
#include "harness/guest/probe/cpu/tick_signal.hpp"

namespace assay::probe {
namespace {

constinit NextSymbol<int(int, const struct sigaction*, struct sigaction*)> next_sigaction("sigaction");
constinit NextSymbol<sighandler_t(int, sighandler_t)> next_signal("signal");
constinit NextSymbol<SetSignalMask> next_sigprocmask("sigprocmask");
constinit NextSymbol<SetSignalMask> next_pthread_sigmask("pthread_sigmask");

/// The host may call any of these from a signal handler, where the loader is out of bounds.
[[gnu::constructor(101)]] void find_signal_functions() {
  next_sigaction.get();
  next_signal.get();
  next_sigprocmask.get();
  next_pthread_sigmask.get();
}

}  // namespace

const bool kIsLinkedProbe = false;

ASSAY_PROBE_EXPORT int assay_sigaction(int, const struct sigaction*, struct sigaction*) __asm__("sigaction");
ASSAY_PROBE_EXPORT sighandler_t assay_signal(int, sighandler_t) __asm__("signal");
ASSAY_PROBE_EXPORT int assay_sigprocmask(int, const sigset_t*, sigset_t*) __asm__("sigprocmask");
ASSAY_PROBE_EXPORT int assay_pthread_sigmask(int, const sigset_t*, sigset_t*) __asm__("pthread_sigmask");

int assay_sigaction(int number, const struct sigaction* action, struct sigaction* previous) {
  if (!is_tick_signal(number)) return next_sigaction.get()(number, action, previous);
  exchange_host_action(action, previous);
  return 0;
}

sighandler_t assay_signal(int number, sighandler_t handler) {
  if (!is_tick_signal(number) || handler == SIG_ERR) return next_signal.get()(number, handler);
  struct sigaction action {};
  struct sigaction previous {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  exchange_host_action(&action, &previous);
  return previous.sa_handler;
}

int assay_sigprocmask(int how, const sigset_t* set, sigset_t* previous) {
  return change_host_mask(next_sigprocmask.get(), how, set, previous);
}

int assay_pthread_sigmask(int how, const sigset_t* set, sigset_t* previous) {
  return change_host_mask(next_pthread_sigmask.get(), how, set, previous);
}

}  // namespace assay::probe
