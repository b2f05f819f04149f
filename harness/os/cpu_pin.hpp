#pragma once

#include <sched.h>

namespace assay {

// Keeps the calling thread on the CPU that it is on, which the scheduler chose as the least busy.
class CpuPin {
 public:
  CpuPin() {
    if (cpu_ < 0 || cpu_ >= CPU_SETSIZE || ::sched_getaffinity(0, sizeof before_, &before_) != 0) {
      cpu_ = -1;
      return;
    }
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu_, &only);
    ::sched_setaffinity(0, sizeof only, &only);
  }
  CpuPin(const CpuPin&) = delete;
  CpuPin& operator=(const CpuPin&) = delete;
  ~CpuPin() {
    if (cpu_ >= 0) ::sched_setaffinity(0, sizeof before_, &before_);
  }

  // Negative if the system would not say.
  int cpu() const { return cpu_; }

 private:
  int cpu_ = ::sched_getcpu();
  cpu_set_t before_{};
};

}  // namespace assay
