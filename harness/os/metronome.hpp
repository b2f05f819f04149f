#pragma once

#include <thread>

namespace assay {

// Makes the two arms of a duet change places often. Left alone, the scheduler swaps them on its tick, every
// few milliseconds, and a shared machine's speed changes faster than that. While this lives, a thread keeps
// waking on their CPU, and each time it goes back to sleep the scheduler picks the arm that has run less.
class Metronome {
 public:
  // Takes the CPU that the caller is on.
  Metronome();

  // Negative if the system would not say.
  int cpu() const { return cpu_; }

 private:
  int cpu_ = -1;
  std::jthread thread_;
};

}  // namespace assay
