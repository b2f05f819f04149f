#include "harness/os/cpu_pin.hpp"

#include "harness/os/job.hpp"

namespace assay {
namespace {

int cpu_to_stay_on() {
  const Job* job = Job::current();
  return job != nullptr && job->cpu() >= 0 ? job->cpu() : ::sched_getcpu();
}

}  // namespace

CpuPin::CpuPin() : CpuPin(cpu_to_stay_on()) {}

CpuPin::CpuPin(int cpu) : cpu_(cpu) {
  if (cpu_ < 0 || cpu_ >= CPU_SETSIZE || ::sched_getaffinity(0, sizeof before_, &before_) != 0) {
    cpu_ = -1;
    return;
  }
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(cpu_, &only);
  ::sched_setaffinity(0, sizeof only, &only);
}

CpuPin::~CpuPin() {
  if (cpu_ >= 0) ::sched_setaffinity(0, sizeof before_, &before_);
}

}  // namespace assay
