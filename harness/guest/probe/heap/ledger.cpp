#include "harness/guest/probe/heap/ledger.hpp"

#include <algorithm>

#include "harness/guest/probe/core/trace.hpp"

namespace assay::probe {
namespace {

/// Null if the trace is full.
template <typename Record>
[[gnu::noinline]] Record* append_record(Record record, RecordType type) {
  auto* stored = static_cast<Record*>(reserve_record(sizeof(Record)));
  if (stored == nullptr) return nullptr;
  record.header = stored->header;
  *stored = record;
  publish_record(stored->header, type);
  return stored;
}

uint32_t offset_or_zero(const void* record) { return record != nullptr ? offset_of_record(record) : 0; }

uint64_t both(uint32_t high, uint32_t low) { return uint64_t{high} << 32 | low; }

WordPair hash_name(std::string_view name) {
  WordPair hash{name.size(), 0};
  for (const uint8_t byte : name) {
    hash.first = scatter(std::rotl(hash.first, 29) ^ byte);
    hash.second = hash.second * 257 + byte;
  }
  return {hash.first | 1, hash.second};
}

/// Comes before every change to `account.live`.
inline void prepare_change(AccountRecord& account, const ScopeRecord& scope) {
  if (account.peaks != scope.peaks) {
    account.saved_peak = account.at_peak(scope);
    account.peaks = scope.peaks;
  }
  if (account.entry != scope.entries) {
    account.live = {};
    account.entry = scope.entries;
  }
}

inline void lower_live(AccountRecord& account, ScopeRecord& scope, const Tally& tally) {
  prepare_change(account, scope);
  account.live -= tally;
  scope.live_bytes -= tally.actual;
}

ScopeRecord* append_region(std::string_view name) {
  ScopeRecord region{.is_region = 1, .name_bytes = static_cast<uint16_t>(name.size())};
  std::copy(name.begin(), name.end(), region.name.begin());
  return append_record(region, kScopeRecord);
}

}  // namespace

bool Ledger::open(const AllocatorFacts& allocator) {
  const ScopeRecord* process = append_record(ScopeRecord{.entries = 1}, kScopeRecord);
  summary_ = append_record(HeapSummaryRecord{.allocator = allocator}, kHeapSummaryRecord);
  if (process == nullptr || summary_ == nullptr) return false;
  trace_ = static_cast<char*>(record_at(0));
  summary_->offset = offset_of_record(summary_);
  process_scope_ = offset_of_record(process);
  return true;
}

void Ledger::allocate(Block& block, const Place& place) {
  const uint32_t stack = place.stack();
  if (place.in_process_scope) {
    uint32_t* account = stack != 0 ? &place.entry->process_account : nullptr;
    block.process_account = charge(account, process_scope_, stack, block.tally());
  }
  if (place.region == 0) return;
  uint32_t* account = stack != 0 ? region_accounts_.find_or_insert(both(place.region, stack)) : nullptr;
  block.region_account = charge(account, place.region, stack, block.tally());
  block.region_entry = scope_at(place.region).entries;
}

inline uint32_t Ledger::charge(uint32_t* known, uint32_t scope_offset, uint32_t stack, const Tally& tally) {
  if (known != nullptr && *known == 0)
    *known =
        offset_or_zero(append_record(AccountRecord{.scope = scope_offset, .stack = stack}, kAccountRecord));
  if (known == nullptr || *known == 0) {
    ++summary_->lost_events;
    return 0;
  }
  AccountRecord& account = account_at(*known);
  ScopeRecord& scope = scope_at(scope_offset);
  prepare_change(account, scope);
  account.allocated += tally;
  account.added += tally;
  account.live += tally;
  scope.live_bytes += tally.actual;
  if (scope.live_bytes > scope.peak_bytes) {
    scope.peak_bytes = scope.live_bytes;
    scope.peak_entry = scope.entries;
    ++scope.peaks;
  }
  return *known;
}

void Ledger::prefetch(const Block& block) const {
  const AccountRecord& account = account_at(block.process_account);
  __builtin_prefetch(&account.entry, 1);
  __builtin_prefetch(&account.live.actual, 1);
}

void Ledger::release(const Block& block, const Place& place) {
  release_in_process(block, place);
  if (block.region_account != 0 || place.region != 0) release_in_regions(block, place);
}

inline void Ledger::release_in_process(const Block& block, const Place& place) {
  const Tally tally = block.tally();
  if (block.process_account == 0) {
    if (place.in_process_scope) add_flow({process_scope_, 0, place.stack()}, tally);
    return;
  }
  AccountRecord& account = account_at(block.process_account);
  lower_live(account, scope_at(process_scope_), tally);
  // A block that outlives the timed part was added by it, whoever tidies up afterwards.
  if (!place.in_process_scope) return;
  account.added -= tally;
  add_flow({process_scope_, account.stack, place.stack()}, tally);
}

void Ledger::release_in_regions(const Block& block, const Place& place) {
  const Tally tally = block.tally();
  if (place.region != 0) add_flow({place.region, 0, place.stack()}, tally);
  if (block.region_account == 0) return;
  AccountRecord& account = account_at(block.region_account);
  ScopeRecord& origin = scope_at(account.scope);
  if (origin.thread == 0 || static_cast<uint32_t>(origin.entries) != block.region_entry) return;

  lower_live(account, origin, tally);
  account.added -= tally;
  const bool by_inner_region = origin.thread == place.thread && account.scope != place.region;
  if (!by_inner_region) add_flow({account.scope, account.stack, place.stack()}, tally);
}

inline void Ledger::add_flow(FlowKey key, const Tally& tally) {
  uint32_t* known = flows_.find_or_insert(key);
  if (known != nullptr && *known == 0) {
    *known = offset_or_zero(
        append_record(FlowRecord{{}, key.scope, key.allocating_stack, key.freeing_stack}, kFlowRecord));
  }
  if (known == nullptr || *known == 0) {
    ++summary_->lost_events;
    return;
  }
  flow_at(*known).blocks += tally;
}

uint32_t Ledger::enter_region(std::string_view name, uint32_t outer, uint64_t thread) {
  const std::string_view kept_name(name.data(), std::min(name.size(), kLongestRegionName));
  const WordPair key = hash_name(kept_name);
  uint32_t* idle =
      idle_regions_.size() < kMostRegionNames ? idle_regions_.find_or_insert(key) : idle_regions_.find(key);
  ScopeRecord* region = nullptr;
  if (idle != nullptr) region = *idle != 0 ? &scope_at(*idle) : append_region(kept_name);
  if (region == nullptr) {
    ++summary_->lost_regions;
    return 0;
  }
  *idle = region->next;
  region->next = outer;
  region->thread = thread;
  region->live_bytes = 0;
  ++region->entries;
  return offset_of_record(region);
}

void Ledger::close_region(uint32_t region) { scope_at(region).thread = 0; }

uint32_t Ledger::innermost_open(uint32_t region) {
  while (region != 0 && scope_at(region).thread == 0) {
    ScopeRecord& closed = scope_at(region);
    uint32_t& idle = *idle_regions_.find(hash_name({closed.name.data(), closed.name_bytes}));
    const uint32_t outer = closed.next;
    closed.next = idle;
    idle = region;
    region = outer;
  }
  return region;
}

}  // namespace assay::probe
