// The functions of the C and C++ libraries through which Catch2 and nanobench are reached, for LD_PRELOAD.

#include <dlfcn.h>
#include <sys/syscall.h>

#include <atomic>
#include <cerrno>
#include <cstring>

#include "harness/guest/client/libraries/hooks.hpp"
#include "harness/guest/client/libraries/journal.hpp"
#include "harness/guest/wire/clock.hpp"
#include "harness/guest/wire/machine/machine.hpp"

namespace assay::client {
namespace {

// Until it is known, system calls go straight to the kernel: allocators make them before dlsym works.
long (*next_syscall)(long, ...) = nullptr;

[[gnu::constructor(101)]] void find_next_syscall() {
  next_syscall = reinterpret_cast<decltype(next_syscall)>(::dlsym(RTLD_NEXT, "syscall"));
}

long kernel_syscall(long number, long a, long b, long c, long d, long e, long f) {
  constexpr long kMostErrno = 4095;
  const long result = probe::machine::system_call(number, a, b, c, d, e, f);
  if (result >= 0 || result < -kMostErrno) return result;
  errno = static_cast<int>(-result);
  return -1;
}

std::int64_t read_steady_clock(const void* caller) {
  if (const auto made_up_ns = catch2_clock_reading(caller)) return *made_up_ns;
  note_nanobench_clock_reading();
  return read_clock(CLOCK_MONOTONIC);
}

}  // namespace

#define ASSAY_INTERPOSES(symbol) __asm__(symbol) __attribute__((visibility("default")))

std::int64_t libstdcxx_steady_now() ASSAY_INTERPOSES("_ZNSt6chrono3_V212steady_clock3nowEv");
std::int64_t libstdcxx_steady_now() { return read_steady_clock(__builtin_return_address(0)); }

std::int64_t libcxx_steady_now() ASSAY_INTERPOSES("_ZNSt3__16chrono12steady_clock3nowEv");
std::int64_t libcxx_steady_now() { return read_steady_clock(__builtin_return_address(0)); }

// Allocators ask for variables before dlsym works, so this one is not forwarded.
char* interposed_getenv(const char* name) ASSAY_INTERPOSES("getenv");
char* interposed_getenv(const char* name) {
  if (runner_request() == nullptr || std::strcmp(name, "NANOBENCH_ENDLESS") != 0) return variable_named(name);
  begin_nanobench_run();
  return nullptr;
}

int interposed_ioctl(int descriptor, unsigned long request, void* argument) ASSAY_INTERPOSES("ioctl");
int interposed_ioctl(int descriptor, unsigned long request, void* argument) {
  if (control_nanobench_counter(descriptor, request)) return 0;
  static std::atomic<int (*)(int, unsigned long, ...)> next;
  if (next.load() == nullptr) next = reinterpret_cast<decltype(next.load())>(::dlsym(RTLD_NEXT, "ioctl"));
  return next.load()(descriptor, request, argument);
}

long interposed_syscall(long number, long a, long b, long c, long d, long e, long f)
    ASSAY_INTERPOSES("syscall");
long interposed_syscall(long number, long a, long b, long c, long d, long e, long f) {
  if (number == SYS_perf_event_open && a != 0 && runner_request() != nullptr) {
    if (const auto counter =
            open_nanobench_counter(*reinterpret_cast<perf_event_attr*>(a), static_cast<int>(d)))
      return *counter;
  }
  return next_syscall != nullptr ? next_syscall(number, a, b, c, d, e, f)
                                 : kernel_syscall(number, a, b, c, d, e, f);
}

}  // namespace assay::client
