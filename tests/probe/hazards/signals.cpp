// Signals that the program did not expect, and those that it does.
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include <array>
#include <cerrno>
#include <csetjmp>
#include <csignal>
#include <thread>

#include "tests/probe/programs/scenario.hpp"

namespace {

volatile std::sig_atomic_t signals_seen = 0;

void count_signal(int /*number*/) { signals_seen = signals_seen + 1; }

sigset_t all_signals() {
  sigset_t all;
  sigfillset(&all);
  return all;
}

timespec in_half_a_millisecond(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  time.tv_nsec += 500'000;
  return {time.tv_sec + time.tv_nsec / 1'000'000'000, time.tv_nsec % 1'000'000'000};
}

// SA_RESTART restarts none of these.
const Scenario sleeps("sleeps", [] {
  const int epoll = epoll_create1(0);
  for (int round = 0; round < 10; ++round) {
    spin(2);
    const timespec pause{0, 500'000};
    timeval timeout{0, 500};
    epoll_event event{};
    check(nanosleep(&pause, nullptr) == 0, "nanosleep runs to its end");
    check(poll(nullptr, 0, 1) == 0, "poll times out");
    check(select(0, nullptr, nullptr, nullptr, &timeout) == 0, "select times out");
    check(epoll_wait(epoll, &event, 1, 1) == 0, "epoll_wait times out");
  }
  // Here the thread spends its CPU time in the kernel, on its way into a wait.
  const timespec instant{0, 1};
  repeat_for(10, [&] { check(ppoll(nullptr, 0, &instant, nullptr) == 0, "a short ppoll times out"); });
});

const Scenario waits("waits", [] {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  sem_t semaphore;
  sem_init(&semaphore, 0, 0);
  pthread_mutex_lock(&mutex);
  for (int round = 0; round < 15; ++round) {
    spin(2);
    timespec deadline = in_half_a_millisecond(CLOCK_MONOTONIC);
    check(pthread_cond_clockwait(&condition, &mutex, CLOCK_MONOTONIC, &deadline) == ETIMEDOUT,
          "a condition times out");
    deadline = in_half_a_millisecond(CLOCK_REALTIME);
    check(sem_timedwait(&semaphore, &deadline) == -1 && errno == ETIMEDOUT, "a semaphore times out");
    int word = 0;
    const timespec pause{0, 500'000};
    check(syscall(SYS_futex, &word, FUTEX_WAIT, 0, &pause) == -1 && errno == ETIMEDOUT, "a futex times out");
  }
  pthread_mutex_unlock(&mutex);
});

const Scenario handlers_reset("handlers_reset", [] {
  for (int number = 1; number < SIGRTMAX; ++number) std::signal(number, SIG_DFL);
  spin(30);
  // Now behind the C library's back, as some language runtimes do.
  const std::array<long, 4> default_action{};
  for (int number = 1; number < 32; ++number) syscall(SYS_rt_sigaction, number, &default_action, nullptr, 8);
  spin(10);
});

const Scenario own_handler("own_handler", [] {
  check(std::signal(SIGURG, count_signal) == SIG_DFL, "SIGURG had no handler");
  spin(30);
  check(signals_seen == 0, "the handler gets no signal that nobody sent");
  sigset_t all = all_signals();
  sigset_t before;
  sigprocmask(SIG_BLOCK, &all, &before);
  spin(10);  // A tick that waited here would swallow the signal.
  std::raise(SIGURG);
  check(signals_seen == 0, "a blocked SIGURG waits");
  sigprocmask(SIG_SETMASK, &before, nullptr);
  check(signals_seen == 1, "the handler gets the signal that was sent");
  check(std::signal(SIGURG, SIG_DFL) == count_signal, "the handler can be read back");
});

const Scenario own_profiler("own_profiler", [] {
  std::signal(SIGPROF, count_signal);
  const itimerval often{{0, 1000}, {0, 1000}};
  setitimer(ITIMER_PROF, &often, nullptr);
  spin(30);
  while (signals_seen < 3) spin(1);
  const itimerval never{};
  setitimer(ITIMER_PROF, &never, nullptr);
});

const Scenario all_blocked("all_blocked", [] {
  const sigset_t all = all_signals();
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
  std::thread([&all] {
    spin(30);
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    for (int number = 1; number < 32; ++number) {
      check(sigismember(&mask, number) == (number != SIGKILL && number != SIGSTOP),
            "the mask reads as it was set");
    }
    const timespec pause{0, 1'000'000};
    check(sigtimedwait(&all, nullptr, &pause) == -1 && errno == EAGAIN, "no signal is pending");
  }).join();
});

// Only the full unwinding rules get through a realigned frame of varying size, so one sample of this stack
// takes many periods.
KEPT void descend_slowly(int depth) {
  alignas(64) volatile char aligned[64];
  auto* varying = static_cast<volatile char*>(__builtin_alloca(16 + depth % 2 * 16));
  aligned[0] = 0;
  varying[0] = 0;
  if (depth > 0) descend_slowly(depth - 1);
  if (depth == 0) count_to(30'000'000);
  aligned[0] = aligned[0] + varying[0];
}

const Scenario slow_samples("slow_samples", [] { descend_slowly(1000); });

int overflow_stack(int depth) {
  volatile char frame[256];
  frame[0] = 0;
  count_to(1000);
  static int (*volatile const next)(int) = overflow_stack;
  return next(depth + 1) + frame[0];
}

const Scenario stack_overflow("stack_overflow", [] {
  static sigjmp_buf recovered;
  static std::array<char, 1 << 15> memory;
  std::thread([] {
    const stack_t stack{memory.data(), 0, memory.size()};
    sigaltstack(&stack, nullptr);
    struct sigaction action {};
    action.sa_handler = [](int /*number*/) {
      spin(20);
      siglongjmp(recovered, 1);
    };
    action.sa_flags = SA_ONSTACK;
    sigaction(SIGSEGV, &action, nullptr);
    if (sigsetjmp(recovered, 1) == 0) overflow_stack(0);
  }).join();
});

}  // namespace
