#include "harness/guest/probe/heap/sampling.hpp"

#include <algorithm>

namespace assay::probe {
namespace {

ASSAY_PROBE_TLS Jitter point_jitter;
ASSAY_PROBE_TLS bool has_first_point = false;

/// Gaps are uniform. The distance from an arbitrary byte to the next point is then the lesser of two gaps;
/// starting with that keeps a thread's first blocks, and so short threads, unbiased.
void draw_first_point() {
  point_jitter.seed(read_clock_ns(CLOCK_MONOTONIC) ^ scatter(system_call(SYS_gettid)));
  const uint64_t longest = 2 * sample_interval - 2;
  bytes_to_next_point = std::min(point_jitter.between(0, longest), point_jitter.between(0, longest));
  has_first_point = true;
}

}  // namespace

uint32_t draw_weight(size_t size) {
  if (size >= sample_interval) return 1;
  if (!has_first_point) draw_first_point();
  const uint64_t span = size + kSpanPerBlock;
  uint64_t points = 0;
  for (; bytes_to_next_point < span; ++points)
    bytes_to_next_point += point_jitter.between(1, 2 * sample_interval - 1);
  bytes_to_next_point -= span;
  return (points * sample_interval + point_jitter.between(0, span - 1)) / span;
}

void start_sampling(uint64_t interval) {
  sample_interval = interval;
  bytes_to_next_point = 0;
  has_first_point = false;
}

void count_sampled_address(const void* address, int change) {
  if (sample_interval == 0) return;
  uint8_t& count = filter_count_of(address);
  if (load_relaxed(count) != UINT8_MAX) store_relaxed(count, load_relaxed(count) + change);
}

}  // namespace assay::probe
