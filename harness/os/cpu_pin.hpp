#pragma once

#include <sched.h>

namespace assay {

// Keeps the calling thread on one CPU.
class CpuPin {
 public:
  // That of the core which this process holds as a job. Otherwise the one that the thread is on, which the
  // scheduler chose as the least busy.
  CpuPin();
  explicit CpuPin(int cpu);
  CpuPin(const CpuPin&) = delete;
  CpuPin& operator=(const CpuPin&) = delete;
  ~CpuPin();

  // Negative if the system would not say.
  int cpu() const { return cpu_; }

 private:
  int cpu_;
  cpu_set_t before_{};
};

}  // namespace assay
