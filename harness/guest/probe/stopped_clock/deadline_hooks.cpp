// Waits until a moment. The program names it on the stopped clock, and the kernel needs it on the real one.
#include <linux/futex.h>
#include <mqueue.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <threads.h>

#include <array>
#include <cerrno>
#include <cstdarg>
#include <utility>

#include "harness/guest/probe/stopped_clock/lag.hpp"

namespace assay::probe {
namespace {

/// `wait` takes the real deadline. It is repeated for as long as it times out only because of a stop.
auto wait_until(const timespec* deadline, auto timed_out, auto wait) {
  if (deadline == nullptr) return wait(deadline);
  for (;;) {
    const std::int64_t lag = lag_ns();
    const timespec real_deadline = moved(*deadline, lag);
    const auto result = wait(&real_deadline);
    if (!timed_out(result) || lag_ns() == lag) return result;
  }
}

bool returned_timeout(int result) { return result == ETIMEDOUT; }
bool is_c11_timeout(int result) { return result == thrd_timedout; }
bool set_errno_to_timeout(long result) { return result == -1 && errno == ETIMEDOUT; }

/// A condition variable forgets a signal that comes between two waits. So while someone waits with a
/// deadline, signals are counted, and a wait that may have missed one ends as a spurious wake-up.
struct alignas(64) Signals {
  std::atomic<int> timed_waiters;
  std::atomic<unsigned> count;
};
constinit std::array<Signals, 251> signals_by_address{};

Signals& signals_of(const void* condition) {
  return signals_by_address[reinterpret_cast<std::uintptr_t>(condition) / 8 % signals_by_address.size()];
}

void count_signal(const void* condition) {
  Signals& signals = signals_of(condition);
  if (signals.timed_waiters > 0) ++signals.count;
}

int wait_for_signal(const void* condition, const timespec* deadline, auto timed_out, auto wait) {
  Signals& signals = signals_of(condition);
  ++signals.timed_waiters;
  const unsigned count = signals.count;
  bool has_waited = false;
  const int result = wait_until(deadline, timed_out, [&](const timespec* until) {
    return std::exchange(has_waited, true) && signals.count != count ? 0 : wait(until);
  });
  --signals.timed_waiters;
  return result;
}

/// A timer runs on while the process is stopped, but it starts from the right moment.
int set_timer(bool is_absolute, const itimerspec* setting, auto set) {
  if (!is_absolute || setting == nullptr || (setting->it_value.tv_sec == 0 && setting->it_value.tv_nsec == 0))
    return set(setting);
  const itimerspec real_setting{setting->it_interval, moved(setting->it_value, lag_ns())};
  return set(&real_setting);
}

}  // namespace

#define ASSAY_DEADLINE_HOOKS(timed, clocked, Object, timed_out)                                           \
  ASSAY_CLOCK_HOOK(int, timed, Object* object, const timespec* deadline) {                                \
    return wait_until(deadline, timed_out,                                                                \
                      [&](const timespec* until) { return real_##timed.get()(object, until); });          \
  }                                                                                                       \
  ASSAY_CLOCK_HOOK(int, clocked, Object* object, clockid_t clock, const timespec* deadline) {             \
    return wait_until(deadline, timed_out,                                                                \
                      [&](const timespec* until) { return real_##clocked.get()(object, clock, until); }); \
  }

ASSAY_DEADLINE_HOOKS(pthread_mutex_timedlock, pthread_mutex_clocklock, pthread_mutex_t, returned_timeout)
ASSAY_DEADLINE_HOOKS(pthread_rwlock_timedrdlock, pthread_rwlock_clockrdlock, pthread_rwlock_t,
                     returned_timeout)
ASSAY_DEADLINE_HOOKS(pthread_rwlock_timedwrlock, pthread_rwlock_clockwrlock, pthread_rwlock_t,
                     returned_timeout)
ASSAY_DEADLINE_HOOKS(sem_timedwait, sem_clockwait, sem_t, set_errno_to_timeout)

ASSAY_CLOCK_HOOK(int, pthread_timedjoin_np, pthread_t thread, void** result, const timespec* deadline) {
  return wait_until(deadline, returned_timeout, [&](const timespec* until) {
    return real_pthread_timedjoin_np.get()(thread, result, until);
  });
}

ASSAY_CLOCK_HOOK(int, pthread_cond_timedwait, pthread_cond_t* condition, pthread_mutex_t* mutex,
                 const timespec* deadline) {
  return wait_for_signal(condition, deadline, returned_timeout, [&](const timespec* until) {
    return real_pthread_cond_timedwait.get()(condition, mutex, until);
  });
}

ASSAY_CLOCK_HOOK(int, pthread_cond_clockwait, pthread_cond_t* condition, pthread_mutex_t* mutex,
                 clockid_t clock, const timespec* deadline) {
  return wait_for_signal(condition, deadline, returned_timeout, [&](const timespec* until) {
    return real_pthread_cond_clockwait.get()(condition, mutex, clock, until);
  });
}

ASSAY_CLOCK_HOOK(int, pthread_cond_signal, pthread_cond_t* condition) {
  count_signal(condition);
  return real_pthread_cond_signal.get()(condition);
}

ASSAY_CLOCK_HOOK(int, pthread_cond_broadcast, pthread_cond_t* condition) {
  count_signal(condition);
  return real_pthread_cond_broadcast.get()(condition);
}

// C11's threads reach the functions above without passing through their names.
ASSAY_CLOCK_HOOK(int, cnd_timedwait, cnd_t* condition, mtx_t* mutex, const timespec* deadline) {
  return wait_for_signal(condition, deadline, is_c11_timeout, [&](const timespec* until) {
    return real_cnd_timedwait.get()(condition, mutex, until);
  });
}

ASSAY_CLOCK_HOOK(int, cnd_signal, cnd_t* condition) {
  count_signal(condition);
  return real_cnd_signal.get()(condition);
}

ASSAY_CLOCK_HOOK(int, cnd_broadcast, cnd_t* condition) {
  count_signal(condition);
  return real_cnd_broadcast.get()(condition);
}

ASSAY_CLOCK_HOOK(int, mtx_timedlock, mtx_t* mutex, const timespec* deadline) {
  return wait_until(deadline, is_c11_timeout,
                    [&](const timespec* until) { return real_mtx_timedlock.get()(mutex, until); });
}

ASSAY_CLOCK_HOOK(int, pthread_clockjoin_np, pthread_t thread, void** result, clockid_t clock,
                 const timespec* deadline) {
  return wait_until(deadline, returned_timeout, [&](const timespec* until) {
    return real_pthread_clockjoin_np.get()(thread, result, clock, until);
  });
}

ASSAY_CLOCK_HOOK(int, mq_timedsend, mqd_t queue, const char* bytes, size_t size, unsigned priority,
                 const timespec* deadline) {
  return wait_until(deadline, set_errno_to_timeout, [&](const timespec* until) {
    return real_mq_timedsend.get()(queue, bytes, size, priority, until);
  });
}

ASSAY_CLOCK_HOOK(ssize_t, mq_timedreceive, mqd_t queue, char* bytes, size_t size, unsigned* priority,
                 const timespec* deadline) {
  return wait_until(deadline, set_errno_to_timeout, [&](const timespec* until) {
    return real_mq_timedreceive.get()(queue, bytes, size, priority, until);
  });
}

ASSAY_CLOCK_HOOK(int, clock_nanosleep, clockid_t clock, int flags, const timespec* time,
                 timespec* remaining) {
  const auto sleep = [&](const timespec* until) {
    return real_clock_nanosleep.get()(clock, flags, until, remaining);
  };
  if (!lags(clock)) return sleep(time);
  const auto has_ended = [](int result) { return result == 0; };
  return (flags & TIMER_ABSTIME) != 0 ? wait_until(time, has_ended, sleep) : wait_for(time, has_ended, sleep);
}

ASSAY_CLOCK_HOOK(int, timerfd_settime, int timer, int flags, const itimerspec* setting, itimerspec* former) {
  return set_timer((flags & TFD_TIMER_ABSTIME) != 0, setting, [&](const itimerspec* real) {
    return real_timerfd_settime.get()(timer, flags, real, former);
  });
}

// The standard libraries of C++ and Rust wait on futexes themselves.
ASSAY_CLOCK_HOOK(long, syscall, long number, ...) {
  std::va_list list;
  va_start(list, number);
  std::array<long, 6> words{};  // as the C library does, it reads as many as any call has
  for (long& word : words) word = va_arg(list, long);
  va_end(list);
  // NOLINTBEGIN(performance-no-int-to-ptr)
  if (number == SYS_clock_gettime && words[1] != 0)
    return read_stopped_clock(static_cast<clockid_t>(words[0]), reinterpret_cast<timespec*>(words[1]));
  const auto* fourth = reinterpret_cast<const timespec*>(words[3]);
  // NOLINTEND(performance-no-int-to-ptr)
  const auto call = [&](const timespec* time) {
    return real_syscall.get()(number, words[0], words[1], words[2], time, words[4], words[5]);
  };
  const int operation = number == SYS_futex ? static_cast<int>(words[1]) & FUTEX_CMD_MASK : -1;
  if (operation == FUTEX_WAIT) return wait_for(fourth, set_errno_to_timeout, call);
  return operation == FUTEX_WAIT_BITSET ? wait_until(fourth, set_errno_to_timeout, call) : call(fourth);
}

}  // namespace assay::probe
