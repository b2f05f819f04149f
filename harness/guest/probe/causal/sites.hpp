// Tells hooks apart by their call stacks, at the price of a few loads. Safe in a signal handler.
#pragma once

#include "harness/guest/probe/core/threads.hpp"
#include "harness/guest/wire/causal_format.hpp"

namespace assay::probe {

struct Site {
  CausalSiteRecord* record = nullptr;  ///< Null outside the timed part.
  const PlannedSite* planned = nullptr;

  uint64_t key() const { return record != nullptr ? record->key : 0; }
};

/// A site that no stack stands for.
Site site_with_key(uint64_t key, uint32_t role);

/// One thread's recent sites. Zeroed memory is an empty cache.
class SiteCache {
 public:
  /// The site of the calling thread's stack. `caller` is the hook's return address.
  Site find(Thread& thread, uint32_t role, uintptr_t caller);

  /// The cache must have a private mapping to itself.
  void clear();

 private:
  static constexpr size_t kCheckedFrames = 12;
  static constexpr size_t kWays = 4;

  /// A stack is the same as before if it is as deep, and holds the same return addresses in the same places.
  struct Entry {
    const uintptr_t* stack_pointer;
    uintptr_t caller;
    Site site;
    uint32_t checked;
    std::array<uint16_t, kCheckedFrames> places;
    std::array<uintptr_t, kCheckedFrames> addresses;

    bool is_still_there() const;
    void locate(std::span<const Frame> frames);
  };

  std::array<std::array<Entry, kWays>, 64> sets_;
  uint32_t misses_;
};

}  // namespace assay::probe
