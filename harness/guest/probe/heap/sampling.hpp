// Which blocks the sampled mode records, and how many blocks each stands for. No lock and no allocation.
//
// Each thread lays its allocations end to end and marks points on that line at random, one per `interval`
// bytes on average. A block that spans `span` bytes and holds k points weighs k * interval / span, rounded up
// or down at random. Its expected weight is 1, whatever its size and whatever came before it. Blocks as large
// as the interval are always recorded.
#pragma once

#include <array>

#include "harness/guest/probe/core/system.hpp"

namespace assay::probe {

/// Added to every size, so that tiny and empty blocks have a fair chance.
inline constexpr uint64_t kSpanPerBlock = 16;
inline constexpr unsigned kFilterBits = 17;

/// 0 records everything.
inline constinit uint64_t sample_interval = 0;
inline ASSAY_PROBE_TLS uint64_t bytes_to_next_point = 0;
/// How many live sampled blocks have an address of each hash. A count that reaches its limit stays there.
inline constinit std::array<uint8_t, size_t{1} << kFilterBits> sampled_addresses{};

/// Neighbours in the heap are neighbours here, so the filter takes 1/64 of the cache that the blocks take.
inline uint8_t& filter_count_of(const void* address) {
  const uintptr_t line = reinterpret_cast<uintptr_t>(address) / 64;
  return sampled_addresses[(line + (line >> kFilterBits)) % sampled_addresses.size()];
}

/// The quick way past an allocation. If it returns false, draw_weight decides.
inline bool skips_allocation(size_t size) {
  if (size >= sample_interval || bytes_to_next_point < size + kSpanPerBlock) return false;
  bytes_to_next_point -= size + kSpanPerBlock;
  return true;
}

/// The quick way past a free: true only if the block was not sampled.
inline bool skips_free(const void* address) {
  return sample_interval != 0 && load_relaxed(filter_count_of(address)) == 0;
}

/// 0 if the block is not to be recorded.
uint32_t draw_weight(size_t size);

/// For a new process image. The calling thread draws a new line of points.
void start_sampling(uint64_t interval);

/// A sampled block has come (+1) or gone (-1). Callers take turns.
void count_sampled_address(const void* address, int change);

}  // namespace assay::probe
