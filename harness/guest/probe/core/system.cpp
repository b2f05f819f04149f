#include "harness/guest/probe/core/system.hpp"

#include <sys/auxv.h>
#include <sys/mman.h>

#include <array>
#include <cerrno>
#include <cstdlib>

namespace assay::probe {

bool is_readable(uintptr_t address) {
  // The kernel copies the new mask in before it looks at the operation, so an invalid operation changes
  // nothing and the error tells which of the two was wrong.
  constexpr int kInvalidOperation = -1;
  return address >= kSmallPage && system_call(SYS_rt_sigprocmask, kInvalidOperation, address, nullptr,
                                              kKernelSignalSetBytes) == -EINVAL;
}

uint64_t read_clock_ns(clockid_t clock) {
  timespec now{};
  system_call(SYS_clock_gettime, clock, &now);
  return static_cast<uint64_t>(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

void* map_memory(size_t bytes) {
  const long address = system_call(SYS_mmap, nullptr, bytes, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return address < 0 ? nullptr : reinterpret_cast<void*>(address);
}

void take_page_faults(const void* start, size_t bytes) {
  constexpr int kPopulateWrite = 23;  // Linux 5.14; older kernels refuse it, and fault later.
  const auto address = reinterpret_cast<uintptr_t>(start);
  const uintptr_t lead = address % getauxval(AT_PAGESZ);
  system_call(SYS_madvise, address - lead, bytes + lead, kPopulateWrite);
}

uint64_t number_from_environment(const char* name, uint64_t fallback) {
  const char* text = std::getenv(name);
  if (text == nullptr || *text == '\0') return fallback;
  uint64_t number = 0;
  for (; *text != '\0'; ++text) {
    if (*text < '0' || *text > '9') return fallback;
    number = number * 10 + (*text - '0');
  }
  return number;
}

PathBuilder& PathBuilder::add(const char* text) {
  while (*text != '\0' && length_ + 1 < capacity_) buffer_[length_++] = *text++;
  buffer_[length_] = '\0';
  fits_ = fits_ && *text == '\0';
  return *this;
}

PathBuilder& PathBuilder::add(uint64_t number) {
  std::array<char, 21> digits{};
  size_t first = digits.size() - 1;
  do {
    digits[--first] = static_cast<char>('0' + number % 10);
    number /= 10;
  } while (number != 0);
  return add(&digits[first]);
}

}  // namespace assay::probe
