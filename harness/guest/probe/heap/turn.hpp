// One thread's turn at the heap profile, and what it cost.
#pragma once

#include <algorithm>
#include <optional>

#include "harness/guest/probe/core/system.hpp"
#include "harness/guest/wire/heap_format.hpp"

/// glibc's since 2.32. It is declared here so that the probe loads with an older one too.
extern "C" [[gnu::weak]] char assay_single_threaded __asm__("__libc_single_threaded");

namespace assay::probe {

/// For holders that take well under a microsecond. Releasing it is a plain store.
class SpinLock {
 public:
  void lock() {
    // The exchange waits for all earlier stores. A holder starts no thread, so a lone thread can do without
    // it.
    if (&assay_single_threaded != nullptr && assay_single_threaded != 0) return;
    if (is_held_.exchange(true, std::memory_order_acquire)) wait_and_lock();
  }
  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  /// Sleeps in the end, since the holder may need this very core, and may have a lower priority.
  [[gnu::noinline]] void wait_and_lock() {
    constexpr unsigned kSpins = 200;
    constexpr unsigned kYields = 8;
    constexpr timespec kNap{0, 20'000};
    for (unsigned attempt = 0;; ++attempt) {
      if (!is_held_.load(std::memory_order_relaxed) && !is_held_.exchange(true, std::memory_order_acquire))
        return;
      if (attempt >= kSpins + kYields) {
        system_call(SYS_nanosleep, &kNap, nullptr);
      } else if (attempt >= kSpins) {
        system_call(SYS_sched_yield);
      }
    }
  }

  std::atomic<bool> is_held_{false};
};

/// Holds the lock. Given the cost of reading the clock, it also adds the time of each phase to the summary.
class Turn {
 public:
  Turn(SpinLock& lock, HeapSummaryRecord& summary, const std::optional<uint64_t>& clock_cost_ns)
      : lock_(lock),
        summary_(summary),
        clock_cost_ns_(clock_cost_ns),
        last_ns_(clock_cost_ns ? now_ns() : 0) {
    lock_.lock();
    lap(&HeapSummaryRecord::waiting_ns);
  }
  ~Turn() {
    lap(&HeapSummaryRecord::ledger_ns);
    lock_.unlock();
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  /// The time since the last lap belongs to `phase`.
  void lap(uint64_t HeapSummaryRecord::*phase) {
    if (!clock_cost_ns_) return;
    const uint64_t now = now_ns();
    summary_.*phase += std::max(now - last_ns_, *clock_cost_ns_) - *clock_cost_ns_;
    last_ns_ = now;
  }

  static uint64_t measure_clock_cost_ns() {
    uint64_t least = UINT64_MAX;
    for (int attempt = 0; attempt < 100; ++attempt) {
      const uint64_t before = now_ns();
      least = std::min(least, now_ns() - before);
    }
    return least;
  }

 private:
  /// Through the C library, which needs no system call.
  static uint64_t now_ns() {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return static_cast<uint64_t>(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
  }

  SpinLock& lock_;
  HeapSummaryRecord& summary_;
  const std::optional<uint64_t>& clock_cost_ns_;
  uint64_t last_ns_;
};

}  // namespace assay::probe
