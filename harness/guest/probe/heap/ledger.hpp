// The sums behind every view, kept up to date in the trace. Each event takes constant time.
#pragma once

#include <string_view>

#include "harness/guest/probe/heap/flat_map.hpp"
#include "harness/guest/probe/heap/stack_cache.hpp"
#include "harness/guest/wire/heap_format.hpp"

namespace assay::probe {

/// A block of the host's heap, and the accounts that it was charged to.
struct Block {
  uint64_t requested = 0;
  uint32_t slack = 0;   ///< Actual less requested bytes.
  uint32_t weight = 0;  ///< The blocks that it stands for: 1 unless sampled, and 0 for no block.
  uint32_t process_account = 0;
  uint32_t region_account = 0;
  uint32_t region_entry = 0;

  Tally tally() const { return {weight, weight * requested, weight * (requested + slack)}; }
};

/// Where an event happened.
struct Place {
  StackEntry* entry = nullptr;    ///< Null without a stack.
  bool in_process_scope = false;  ///< False outside the timed part, if only that is measured.
  uint32_t region = 0;            ///< The thread's innermost open region.
  uint64_t thread = 0;

  uint32_t stack() const { return entry != nullptr ? entry->record : 0; }
  bool is_measured() const { return in_process_scope || region != 0; }
};

struct FlowKey {
  uint32_t scope = 0;
  uint32_t allocating_stack = 0;
  uint32_t freeing_stack = 0;

  bool operator==(const FlowKey&) const = default;
};

constexpr uint64_t hash_key(FlowKey key) {
  return hash_key(WordPair{uint64_t{key.scope} << 32 | key.allocating_stack, key.freeing_stack});
}

/// Not thread-safe. Takes no lock and calls no allocator.
class Ledger {
 public:
  /// Writes the first records to the trace. Nothing else may be called unless it returns true.
  bool open(const AllocatorFacts& allocator);
  HeapSummaryRecord& summary() { return *summary_; }

  /// Charges the block to the scopes of `place`, and notes in it which accounts those were.
  void allocate(Block& block, const Place& place);
  /// Starts to fetch what `release` will need.
  void prefetch(const Block& block) const;
  void release(const Block& block, const Place& place);

  /// Returns the new innermost region, or 0 if there is no room for it.
  uint32_t enter_region(std::string_view name, uint32_t outer, uint64_t thread);
  /// From any thread and in any order.
  void close_region(uint32_t region);
  /// For the thread that entered them: puts away closed regions, and returns the innermost open one.
  uint32_t innermost_open(uint32_t region);

 private:
  ScopeRecord& scope_at(uint32_t offset) const { return *reinterpret_cast<ScopeRecord*>(trace_ + offset); }
  AccountRecord& account_at(uint32_t offset) const {
    return *reinterpret_cast<AccountRecord*>(trace_ + offset);
  }
  FlowRecord& flow_at(uint32_t offset) const { return *reinterpret_cast<FlowRecord*>(trace_ + offset); }

  /// `known` is where the account's offset is kept, or null if there is no room for that.
  uint32_t charge(uint32_t* known, uint32_t scope, uint32_t stack, const Tally& tally);
  void release_in_process(const Block& block, const Place& place);
  void release_in_regions(const Block& block, const Place& place);
  void add_flow(FlowKey key, const Tally& tally);

  char* trace_ = nullptr;
  HeapSummaryRecord* summary_ = nullptr;
  uint32_t process_scope_ = 0;
  FlatMap<uint64_t, uint32_t> region_accounts_;  ///< By scope and stack.
  FlatMap<FlowKey, uint32_t> flows_;
  FlatMap<WordPair, uint32_t> idle_regions_;  ///< By a 128-bit hash of the name.
};

}  // namespace assay::probe
