// The contract between the heap probe and the runner: its settings, and its records in the trace.
//
// The probe keeps running sums, not events. Records name each other by their offset in the trace; 0 is none.
#pragma once

#include "harness/guest/wire/trace_format.hpp"

namespace assay::probe {

inline constexpr const char* kFreeStacksVariable = "ASSAY_PROBE_HEAP_FREE_STACKS";
inline constexpr const char* kSampleBytesVariable = "ASSAY_PROBE_HEAP_SAMPLE_BYTES";
inline constexpr const char* kOwnCostVariable = "ASSAY_PROBE_HEAP_OWN_COST";

inline constexpr uint64_t kLeastSampleBytes = 1 << 10;
inline constexpr uint64_t kMostSampleBytes = 1 << 30;
inline constexpr size_t kMostRegionNames = 1000;
inline constexpr size_t kLongestRegionName = 200;

inline constexpr RecordType kHeapSummaryRecord{16};
inline constexpr RecordType kScopeRecord{17};
inline constexpr RecordType kAccountRecord{18};
inline constexpr RecordType kFlowRecord{19};

struct Tally {
  uint64_t count = 0;
  uint64_t requested = 0;
  uint64_t actual = 0;

  void operator+=(const Tally& other) {
    count += other.count;
    requested += other.requested;
    actual += other.actual;
  }
  void operator-=(const Tally& other) {
    count -= other.count;
    requested -= other.requested;
    actual -= other.actual;
  }
};

/// A file's name without its folder, cut to fit, and a NUL.
using FileName = std::array<char, 64>;

struct AllocatorFacts {
  FileName allocator;        ///< Whose malloc the hooks forward to.
  FileName malloc_owner;     ///< Whose malloc comes before the hooks, if anyone's.
  FileName new_owner;        ///< Who replaces operator new, other than the allocator.
  uint64_t tells_real_size;  ///< 0 if it has no malloc_usable_size.
};

struct HeapSummaryRecord {
  RecordHeader header;
  uint64_t offset;  ///< Its own, from which a reader works out the others'.
  AllocatorFacts allocator;
  uint64_t events;
  uint64_t lost_events;   ///< There was no room in the trace or in memory.
  uint64_t lost_regions;  ///< Entries into a region beyond kMostRegionNames.
  uint64_t unseen_frees;  ///< Blocks whose address was handed out again with no free in between.
  uint64_t waiting_ns;    ///< These three only if the runner asked for the probe's own cost.
  uint64_t stack_ns;
  uint64_t ledger_ns;
};

/// The process, or a region. A region that is open several times at once has a record for each; an idle
/// record is used again by the next entry.
struct ScopeRecord {
  RecordHeader header;
  uint64_t entries;     ///< Also the number of the current or last entry.
  uint64_t live_bytes;  ///< Actual bytes from that entry.
  uint64_t peak_bytes;
  uint64_t peaks;       ///< How often `peak_bytes` rose.
  uint64_t peak_entry;  ///< The entry in which it last did.
  uint64_t thread;      ///< The probe's number for the thread on which it is open; 0 once closed.
  uint32_t next;        ///< The region around it while it is open, then the next idle one of its name.
  uint16_t is_region;
  uint16_t name_bytes;
  std::array<char, kLongestRegionName> name;
};

/// What one stack allocated in one scope.
struct AccountRecord {
  RecordHeader header;
  uint32_t scope;
  uint32_t stack;
  uint64_t entry;  ///< The entry of the scope that `live` is about.
  uint64_t peaks;  ///< The scope's `peaks` when this account last changed.
  Tally allocated;
  Tally added;
  Tally live;
  Tally saved_peak;

  /// What was live at the scope's peak. A new peak touches no account: one that has not changed since still
  /// holds the answer in `live`, and the first change saves it.
  Tally at_peak(const ScopeRecord& owner) const {
    if (peaks == owner.peaks) return saved_peak;
    return entry == owner.peak_entry ? live : Tally{};
  }
};

/// What one stack freed in one scope. With an allocating stack it is churn. In a region it is then churn
/// only: another thread may have freed it, so the region's own frees have records without one.
struct FlowRecord {
  RecordHeader header;
  uint32_t scope;
  uint32_t allocating_stack;
  uint32_t freeing_stack;  ///< 0 if not recorded.
  Tally blocks;
};

}  // namespace assay::probe
