#include "harness/os/short_slices.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

namespace assay {
namespace {

// 0 is the usual one.
void ask_for_slice(std::uint64_t length_ns) {
  if (::sched_getscheduler(0) != SCHED_OTHER) return;
  struct {
    std::uint32_t size = 48;
    std::uint32_t policy = SCHED_OTHER;
    std::uint64_t flags = 0;
    std::int32_t nice = ::getpriority(PRIO_PROCESS, 0);
    std::uint32_t priority = 0;
    std::uint64_t slice_ns = 0;
    std::uint64_t deadline_ns = 0;
    std::uint64_t period_ns = 0;
  } attributes;
  attributes.slice_ns = length_ns;
  ::syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace

ShortSlices::ShortSlices() { ask_for_slice(100'000); }

ShortSlices::~ShortSlices() { ask_for_slice(0); }

}  // namespace assay
