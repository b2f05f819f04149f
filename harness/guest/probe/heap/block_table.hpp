// The live blocks of the host's heap, by address. Not thread-safe; takes no lock and calls no allocator.
#pragma once

#include <array>

#include "harness/guest/probe/heap/flat_map.hpp"
#include "harness/guest/probe/heap/ledger.hpp"

namespace assay::probe {

/// A block starts out in a slot that follows from its address alone. Neighbours in the heap are neighbours
/// here, so the slots are as warm in the CPU's caches as the blocks. One that is still live when its slot is
/// needed moves to a hash map. All zeros is a valid state.
class BlockTable {
 public:
  /// The place for the block at `address`, which holds no block unless one is known there already. The caller
  /// fills it. Null if there is no memory.
  Block* find_or_insert(uintptr_t address) {
    Slot& slot = slot_of(address);
    if (slot.address == address) return &slot.block;
    if (slot.address != 0 && !displace(slot)) return nullptr;
    slot.block = take_displaced(slot, address);
    slot.address = address;
    return &slot.block;
  }

  /// Erases the block and returns it, or no block.
  Block take(uintptr_t address) {
    Slot& slot = slot_of(address);
    if (slot.address != address) return take_displaced(slot, address);
    slot.address = 0;
    return slot.block;
  }

  /// Starts to fetch the slot, for a search that follows other work.
  void prefetch(uintptr_t address) { __builtin_prefetch(&slot_of(address), 1); }

 private:
  struct Slot {
    uintptr_t address;  ///< 0 if it is empty.
    Block block;
    uint64_t displaced;  ///< How many blocks of this slot are in the hash map.
  };

  /// The least distance between two of glibc's blocks.
  static constexpr uintptr_t kBytesPerSlot = 32;
  static constexpr unsigned kSlotBits = 16;

  /// Arenas begin at round addresses, so each stretch of the heap gets a shift of its own.
  Slot& slot_of(uintptr_t address) {
    const uintptr_t place = address / kBytesPerSlot;
    return slots_[(place + (scatter(place >> kSlotBits) >> (64 - kSlotBits))) % slots_.size()];
  }

  bool displace(Slot& slot) {
    Block* moved = displaced_.find_or_insert(slot.address);
    if (moved == nullptr) return false;
    *moved = slot.block;
    ++slot.displaced;
    return true;
  }

  Block take_displaced(Slot& slot, uintptr_t address) {
    if (slot.displaced == 0) return {};
    const Block block = displaced_.take(address);
    if (block.weight != 0) --slot.displaced;
    return block;
  }

  FlatMap<uint64_t, Block> displaced_;
  std::array<Slot, size_t{1} << kSlotBits> slots_;
};

}  // namespace assay::probe
