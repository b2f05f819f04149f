#pragma once

namespace assay {

// While this lives, the calling thread gets a busy CPU as soon as it wakes. From Linux 6.12 a waking thread
// preempts at once only if its time slice is the shorter; older kernels need no asking. A child would inherit
// it.
class ShortSlices {
 public:
  ShortSlices();
  ShortSlices(const ShortSlices&) = delete;
  ShortSlices& operator=(const ShortSlices&) = delete;
  ~ShortSlices();
};

}  // namespace assay
