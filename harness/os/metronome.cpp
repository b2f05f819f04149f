#include "harness/os/metronome.hpp"

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <cstdint>

#include "harness/os/cpu_pin.hpp"

namespace assay {
namespace {

// Shorter beats gain little, and make the arms refill their caches more often.
constexpr std::chrono::microseconds kBeat{500};

// From Linux 6.12 a waking thread preempts at once only if its time slice is the shorter. Older kernels
// ignore this.
void ask_for_short_slices() {
  struct {
    std::uint32_t size = 48;
    std::uint32_t policy = SCHED_OTHER;
    std::uint64_t flags = 0;
    std::int32_t nice = ::getpriority(PRIO_PROCESS, 0);
    std::uint32_t priority = 0;
    std::uint64_t slice_ns = 100'000;
    std::uint64_t deadline_ns = 0;
    std::uint64_t period_ns = 0;
  } attributes;
  ::syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace

Metronome::Metronome() {
  const CpuPin pin;  // the thread inherits it
  cpu_ = pin.cpu();
  thread_ = std::jthread([](const std::stop_token& stop) {
    ask_for_short_slices();
    while (!stop.stop_requested()) std::this_thread::sleep_for(kBeat);
  });
}

}  // namespace assay
