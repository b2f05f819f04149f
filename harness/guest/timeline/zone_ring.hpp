#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <memory>
#include <span>

#include "harness/guest/wire/journal_format.hpp"

namespace assay::timeline::detail {

// One thread's zones on their way to the store: a queue with one producer and one consumer, and no lock.
// Entries are numbered from 0; those from tail to head are in the ring.
class ZoneRing {
 public:
  // The entries are left uninitialised, so that only the pages in use become resident.
  ZoneRing(std::size_t capacity, std::uint32_t thread)
      : capacity_(std::bit_ceil(std::clamp<std::size_t>(capacity, kBatches, std::size_t{1} << 30))),
        entries_(new ZoneEntry[capacity_]),
        thread_(thread),
        checkpoint_(batch()) {}

  // The producer stops at a checkpoint after this many entries, to look for room and call the consumer.
  std::uint64_t batch() const { return capacity_ / kBatches; }

  // Producer. False at a checkpoint.
  bool try_push(std::uint32_t name, std::int64_t start_ns, std::int64_t end_ns) {
    const std::uint64_t next = head_.load(std::memory_order_relaxed);
    if (next == checkpoint_) return false;
    entries_[next & (capacity_ - 1)] = {start_ns, end_ns, name, thread_};
    head_.store(next + 1, std::memory_order_release);
    return true;
  }

  // Producer. Moves the checkpoint on; if the ring is full, counts one drop instead.
  bool pass_checkpoint() {
    const std::uint64_t next = head_.load(std::memory_order_relaxed);
    checkpoint_ = std::min(next + batch(), tail() + capacity_);
    if (checkpoint_ == next) dropped_.store(dropped() + 1, std::memory_order_relaxed);
    return checkpoint_ != next;
  }

  std::uint64_t head() const { return head_.load(std::memory_order_acquire); }
  std::uint64_t tail() const { return tail_.load(std::memory_order_acquire); }
  std::int64_t dropped() const { return dropped_.load(std::memory_order_relaxed); }

  // Consumer. The entries from `first` to `last`, or to where the ring wraps.
  std::span<const ZoneEntry> stretch(std::uint64_t first, std::uint64_t last) const {
    const std::size_t start = first & (capacity_ - 1);
    return {&entries_[start], std::min<std::size_t>(last - first, capacity_ - start)};
  }

  // Consumer.
  void release_up_to(std::uint64_t entry) { tail_.store(std::max(entry, tail()), std::memory_order_release); }

 private:
  static constexpr std::size_t kBatches = 8;
  static constexpr std::size_t kCacheLine = 64;

  const std::size_t capacity_;
  const std::unique_ptr<ZoneEntry[]> entries_;
  const std::uint32_t thread_;
  std::uint64_t checkpoint_;
  std::atomic<std::uint64_t> head_ = 0;
  std::atomic<std::int64_t> dropped_ = 0;
  alignas(kCacheLine) std::atomic<std::uint64_t> tail_ = 0;
};

}  // namespace assay::timeline::detail
