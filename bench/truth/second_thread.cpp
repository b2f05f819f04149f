#include "bench/truth/second_thread.hpp"

#include <pthread.h>
#include <sched.h>

namespace truth {

// If the CPUs cannot be divided, the threads run where they may; only the figures get noisier.
std::thread start_apart(std::function<void()> body) {
  std::thread thread(std::move(body));
  cpu_set_t own;
  if (sched_getaffinity(0, sizeof own, &own) != 0 || CPU_COUNT(&own) < 2) return thread;
  cpu_set_t other;
  CPU_ZERO(&other);
  for (int cpu = 0; CPU_COUNT(&other) + 1 < CPU_COUNT(&own); ++cpu) {
    if (!CPU_ISSET(cpu, &own)) continue;
    CPU_CLR(cpu, &own);
    CPU_SET(cpu, &other);
  }
  pthread_setaffinity_np(thread.native_handle(), sizeof other, &other);
  sched_setaffinity(0, sizeof own, &own);
  return thread;
}

}  // namespace truth
