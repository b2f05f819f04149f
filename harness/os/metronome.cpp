#include "harness/os/metronome.hpp"

#include <chrono>

#include "harness/os/cpu_pin.hpp"
#include "harness/os/short_slices.hpp"

namespace assay {
namespace {

// Shorter beats gain little, and make the arms refill their caches more often.
constexpr std::chrono::microseconds kBeat{500};

}  // namespace

Metronome::Metronome() {
  const CpuPin pin;  // the thread inherits it
  cpu_ = pin.cpu();
  thread_ = std::jthread([](const std::stop_token& stop) {
    const ShortSlices prompt_waking;
    while (!stop.stop_requested()) std::this_thread::sleep_for(kBeat);
  });
}

}  // namespace assay
