// Mutexes, read-write locks, spin locks and condition variables.
#include <pthread.h>

#include <algorithm>
#include <cerrno>

#include "harness/guest/probe/causal/waits.hpp"

namespace assay::probe {
namespace {

/// The loader may otherwise hand out the condition variables of 2002.
constexpr const char* kConditionVersion = "GLIBC_2.3.2";
/// A thread that finds itself so far ahead on waking has taken the lock too early.
constexpr int64_t kLongestDebtWithLockNs = 2'000;
constexpr int kMostRetakes = 2;

constinit NextSymbol<int(pthread_mutex_t*)> next_plain_trylock("pthread_mutex_trylock");
constinit NextSymbol<int(pthread_rwlock_t*)> next_try_reading("pthread_rwlock_tryrdlock");
constinit NextSymbol<int(pthread_rwlock_t*)> next_try_writing("pthread_rwlock_trywrlock");
constinit NextSymbol<int(pthread_spinlock_t*)> next_spin_trylock("pthread_spin_trylock");

/// A hook costs more than a free lock does. So a thread that takes free locks every microsecond passes most
/// of them by, and their time counts towards the site before.
class LockPace {
 public:
  bool may_pass() {
    if (passes_left_ == 0) return false;
    --passes_left_;
    return true;
  }

  void note_hook(int64_t now_ns) {
    const bool is_quick = now_ns - last_hook_ns_ < kQuickNs * (1 + passes_ - passes_left_);
    quick_hooks_ = is_quick ? std::min(quick_hooks_ + 1, kQuickHooksBeforePassing) : 0;
    passes_left_ = passes_ = quick_hooks_ == kQuickHooksBeforePassing ? kPasses : 0;
    last_hook_ns_ = now_ns;
  }

 private:
  static constexpr int64_t kQuickNs = 3'000;
  static constexpr int kQuickHooksBeforePassing = 16;
  static constexpr int kPasses = 63;

  int64_t last_hook_ns_ = 0;
  int quick_hooks_ = 0;
  int passes_ = 0;
  int passes_left_ = 0;
};
ASSAY_PROBE_TLS LockPace lock_pace;

/// A lone thread meets nobody at a lock.
bool is_alone() { return live_causal_threads() <= 1; }

CausalThread* enter_lock_hook(uintptr_t caller) {
  CausalThread* self = enter_hook(caller);
  if (self != nullptr) lock_pace.note_hook(self->clock.now_ns());
  return self;
}

/// With no lock, it only settles debts.
void unlock_hook(uintptr_t caller, WaitObject lock) {
  if (is_alone() || (!may_have_waiters(lock) && lock_pace.may_pass())) return;
  CausalThread* self = enter_lock_hook(caller);
  if (self == nullptr) return;
  release_object(*self, lock);
  leave_hook(*self);
}

int take_lock(CausalThread& self, WaitObject lock, auto attempt, auto wait, auto unlock) {
  for (int retakes = 0;; ++retakes) {
    if (const int result = attempt(); result != EBUSY) return result;
    begin_wait(self, lock);
    const int result = wait();
    end_wait(self, result == ETIMEDOUT ? Waited::sleep : Waited::lock);
    const bool gives_back =
        result == 0 && retakes < kMostRetakes && self.clock.debt_ns() > kLongestDebtWithLockNs;
    if (gives_back) unlock();
    settle_debts(self);
    if (!gives_back) return result;
  }
}

int lock_hook(uintptr_t caller, WaitObject lock, auto attempt, auto wait, auto unlock) {
  if (is_alone()) return wait();
  if (lock_pace.may_pass()) {
    if (const int result = attempt(); result != EBUSY) return result;
  }
  CausalThread* self = enter_lock_hook(caller);
  if (self == nullptr) return wait();
  const int result = take_lock(*self, lock, attempt, wait, unlock);
  leave_hook(*self);
  return result;
}

}  // namespace

ASSAY_HOOK(int, pthread_mutex_unlock, pthread_mutex_t* mutex) {
  unlock_hook(ASSAY_CALLER, object_at(mutex));
  return next_pthread_mutex_unlock.get()(mutex);
}

ASSAY_HOOK(int, pthread_rwlock_unlock, pthread_rwlock_t* lock) {
  unlock_hook(ASSAY_CALLER, object_at(lock));
  return next_pthread_rwlock_unlock.get()(lock);
}

ASSAY_HOOK(int, pthread_spin_unlock, pthread_spinlock_t* lock) {
  unlock_hook(ASSAY_CALLER, object_at(lock));
  return next_pthread_spin_unlock.get()(lock);
}

namespace {

int mutex_hook(uintptr_t caller, pthread_mutex_t* mutex, auto wait) {
  return lock_hook(
      caller, object_at(mutex), [&] { return next_plain_trylock.get()(mutex); }, wait,
      [&] { next_pthread_mutex_unlock.get()(mutex); });
}

int rwlock_hook(uintptr_t caller, pthread_rwlock_t* lock, auto& attempt, auto wait) {
  return lock_hook(
      caller, object_at(lock), [&] { return attempt.get()(lock); }, wait,
      [&] { next_pthread_rwlock_unlock.get()(lock); });
}

}  // namespace

ASSAY_HOOK(int, pthread_mutex_lock, pthread_mutex_t* mutex) {
  return mutex_hook(ASSAY_CALLER, mutex, [&] { return next_pthread_mutex_lock.get()(mutex); });
}

ASSAY_HOOK(int, pthread_mutex_timedlock, pthread_mutex_t* mutex, const timespec* until) {
  return mutex_hook(ASSAY_CALLER, mutex, [&] { return next_pthread_mutex_timedlock.get()(mutex, until); });
}

ASSAY_HOOK(int, pthread_mutex_clocklock, pthread_mutex_t* mutex, clockid_t clock, const timespec* until) {
  return mutex_hook(ASSAY_CALLER, mutex,
                    [&] { return next_pthread_mutex_clocklock.get()(mutex, clock, until); });
}

ASSAY_HOOK(int, pthread_mutex_trylock, pthread_mutex_t* mutex) {
  unlock_hook(ASSAY_CALLER, 0);
  return next_pthread_mutex_trylock.get()(mutex);
}

ASSAY_HOOK(int, pthread_spin_lock, pthread_spinlock_t* lock) {
  return lock_hook(
      ASSAY_CALLER, object_at(lock), [&] { return next_spin_trylock.get()(lock); },
      [&] { return next_pthread_spin_lock.get()(lock); }, [&] { next_pthread_spin_unlock.get()(lock); });
}

#define ASSAY_RWLOCK_HOOKS(way, attempt)                                                                    \
  ASSAY_HOOK(int, pthread_rwlock_##way, pthread_rwlock_t* lock) {                                           \
    return rwlock_hook(ASSAY_CALLER, lock, attempt, [&] { return next_pthread_rwlock_##way.get()(lock); }); \
  }                                                                                                         \
  ASSAY_HOOK(int, pthread_rwlock_timed##way, pthread_rwlock_t* lock, const timespec* until) {               \
    return rwlock_hook(ASSAY_CALLER, lock, attempt,                                                         \
                       [&] { return next_pthread_rwlock_timed##way.get()(lock, until); });                  \
  }                                                                                                         \
  ASSAY_HOOK(int, pthread_rwlock_clock##way, pthread_rwlock_t* lock, clockid_t clock,                       \
             const timespec* until) {                                                                       \
    return rwlock_hook(ASSAY_CALLER, lock, attempt,                                                         \
                       [&] { return next_pthread_rwlock_clock##way.get()(lock, clock, until); });           \
  }

ASSAY_RWLOCK_HOOKS(rdlock, next_try_reading)
ASSAY_RWLOCK_HOOKS(wrlock, next_try_writing)

namespace {

int condition_hook(uintptr_t caller, pthread_cond_t* condition, pthread_mutex_t* mutex, auto wait) {
  CausalThread* self = enter_hook(caller);
  if (self == nullptr) return wait();
  release_object(*self, object_at(mutex));
  begin_wait(*self, object_at(condition), object_at(mutex));
  int result = wait();
  end_wait(*self, result == ETIMEDOUT ? Waited::sleep : Waited::condition);
  // To the host, this is a wait that took longer to get its mutex back.
  const auto unlock = [&] { return next_pthread_mutex_unlock.get()(mutex); };
  const bool has_mutex = result == 0 || result == ETIMEDOUT;
  const bool gives_back = has_mutex && self->clock.debt_ns() > kLongestDebtWithLockNs && unlock() == 0;
  settle_debts(*self);
  if (gives_back) {
    const int error = take_lock(
        *self, object_at(mutex), [&] { return next_plain_trylock.get()(mutex); },
        [&] { return next_pthread_mutex_lock.get()(mutex); }, unlock);
    if (error != 0) result = error;
  }
  leave_hook(*self);
  return result;
}

}  // namespace

ASSAY_VERSIONED_HOOK(kConditionVersion, int, pthread_cond_wait, pthread_cond_t* condition,
                     pthread_mutex_t* mutex) {
  return condition_hook(ASSAY_CALLER, condition, mutex,
                        [&] { return next_pthread_cond_wait.get()(condition, mutex); });
}

ASSAY_VERSIONED_HOOK(kConditionVersion, int, pthread_cond_timedwait, pthread_cond_t* condition,
                     pthread_mutex_t* mutex, const timespec* until) {
  return condition_hook(ASSAY_CALLER, condition, mutex,
                        [&] { return next_pthread_cond_timedwait.get()(condition, mutex, until); });
}

ASSAY_HOOK(int, pthread_cond_clockwait, pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
           const timespec* until) {
  return condition_hook(ASSAY_CALLER, condition, mutex,
                        [&] { return next_pthread_cond_clockwait.get()(condition, mutex, clock, until); });
}

ASSAY_VERSIONED_HOOK(kConditionVersion, int, pthread_cond_signal, pthread_cond_t* condition) {
  release_hook(ASSAY_CALLER, object_at(condition));
  return next_pthread_cond_signal.get()(condition);
}

ASSAY_VERSIONED_HOOK(kConditionVersion, int, pthread_cond_broadcast, pthread_cond_t* condition) {
  release_hook(ASSAY_CALLER, object_at(condition));
  return next_pthread_cond_broadcast.get()(condition);
}

}  // namespace assay::probe
