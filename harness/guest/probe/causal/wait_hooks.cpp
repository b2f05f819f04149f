// Semaphores, barriers, joins, futexes and sleeps. The C++ library builds its futures, latches, barriers,
// semaphores and atomic waits on syscall(SYS_futex).
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>

#include <cerrno>
#include <csignal>

#include "harness/guest/probe/causal/waits.hpp"

namespace assay::probe {
namespace {

constinit NextSymbol<int(sem_t*)> next_sem_trywait("sem_trywait");

/// For a call that fails with -1 and errno.
constexpr auto unless_timed_out(Waited kind) {
  return [kind](long result) { return result < 0 && errno == ETIMEDOUT ? Waited::sleep : kind; };
}

Waited join_or_sleep(int error) { return error == ETIMEDOUT ? Waited::sleep : Waited::join; }

int semaphore_hook(uintptr_t caller, sem_t* semaphore, auto wait) {
  CausalThread* self = enter_hook(caller);
  if (self == nullptr) return wait();
  const int host_errno = errno;
  int result = next_sem_trywait.get()(semaphore);
  if (result != 0) {
    errno = host_errno;
    begin_wait(*self, object_at(semaphore));
    result = wait();
    end_wait(*self, unless_timed_out(Waited::semaphore)(result));
    settle_debts(*self);
  }
  leave_hook(*self);
  return result;
}

long futex_hook(uintptr_t caller, WaitObject word, long operation, auto call) {
  switch (operation & FUTEX_CMD_MASK) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET:
    case FUTEX_LOCK_PI:
      return wait_hook(caller, word, call, unless_timed_out(Waited::futex));
    default:
      release_hook(caller, word);
      return call();
  }
}

}  // namespace

ASSAY_HOOK(int, sem_wait, sem_t* semaphore) {
  pthread_testcancel();  // A semaphore that is free would otherwise be no point of cancellation.
  return semaphore_hook(ASSAY_CALLER, semaphore, [&] { return next_sem_wait.get()(semaphore); });
}

ASSAY_HOOK(int, sem_timedwait, sem_t* semaphore, const timespec* until) {
  pthread_testcancel();
  return semaphore_hook(ASSAY_CALLER, semaphore, [&] { return next_sem_timedwait.get()(semaphore, until); });
}

ASSAY_HOOK(int, sem_clockwait, sem_t* semaphore, clockid_t clock, const timespec* until) {
  return semaphore_hook(ASSAY_CALLER, semaphore,
                        [&] { return next_sem_clockwait.get()(semaphore, clock, until); });
}

ASSAY_HOOK(int, sem_post, sem_t* semaphore) {
  release_hook(ASSAY_CALLER, object_at(semaphore));
  return next_sem_post.get()(semaphore);
}

ASSAY_HOOK(int, pthread_barrier_wait, pthread_barrier_t* barrier) {
  const auto arrive = [&] {
    if (const CausalThread* self = own_causal_thread()) release_object(*self, object_at(barrier));
    return next_pthread_barrier_wait.get()(barrier);
  };
  return wait_hook(ASSAY_CALLER, object_at(barrier), arrive, always(Waited::barrier));
}

ASSAY_HOOK(int, pthread_join, pthread_t thread, void** result) {
  return wait_hook(
      ASSAY_CALLER, thread, [&] { return next_pthread_join.get()(thread, result); }, join_or_sleep);
}

ASSAY_HOOK(int, pthread_timedjoin_np, pthread_t thread, void** result, const timespec* until) {
  return wait_hook(
      ASSAY_CALLER, thread, [&] { return next_pthread_timedjoin_np.get()(thread, result, until); },
      join_or_sleep);
}

// The arguments of a variadic call are where those of this one would be, on x86-64 and on AArch64.
ASSAY_HOOK(long, syscall, long number, long a, long b, long c, long d, long e, long f) {
  const auto call = [&] { return next_syscall.get()(number, a, b, c, d, e, f); };
  return number == SYS_futex ? futex_hook(ASSAY_CALLER, a, static_cast<int>(b), call) : call();
}

#define ASSAY_SLEEP_HOOK(name, ...) \
  wait_hook(                        \
      ASSAY_CALLER, 0, [&] { return next_##name.get()(__VA_ARGS__); }, always(Waited::sleep))

ASSAY_HOOK(int, nanosleep, const timespec* duration, timespec* left) {
  return ASSAY_SLEEP_HOOK(nanosleep, duration, left);
}

ASSAY_HOOK(int, clock_nanosleep, clockid_t clock, int flags, const timespec* time, timespec* left) {
  return ASSAY_SLEEP_HOOK(clock_nanosleep, clock, flags, time, left);
}

ASSAY_HOOK(int, thrd_sleep, const timespec* duration, timespec* left) {
  return ASSAY_SLEEP_HOOK(thrd_sleep, duration, left);
}

ASSAY_HOOK(int, usleep, unsigned microseconds) { return ASSAY_SLEEP_HOOK(usleep, microseconds); }

ASSAY_HOOK(unsigned, sleep, unsigned seconds) { return ASSAY_SLEEP_HOOK(sleep, seconds); }

ASSAY_HOOK(int, sigwait, const sigset_t* set, int* number) { return ASSAY_SLEEP_HOOK(sigwait, set, number); }

ASSAY_HOOK(int, sigtimedwait, const sigset_t* set, siginfo_t* info, const timespec* limit) {
  return ASSAY_SLEEP_HOOK(sigtimedwait, set, info, limit);
}

}  // namespace assay::probe
