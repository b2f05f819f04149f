// A hash map for allocation hooks: its memory comes straight from the kernel. Not thread-safe.
#pragma once

#include <bit>

#include "harness/guest/probe/core/system.hpp"

namespace assay::probe {

struct WordPair {
  uint64_t first = 0;
  uint64_t second = 0;

  bool operator==(const WordPair&) const = default;
};

constexpr uint64_t hash_key(uint64_t key) { return scatter(key ^ (key >> 17)); }
constexpr uint64_t hash_key(WordPair key) { return scatter(std::rotl(scatter(key.first), 32) + key.second); }

/// The key of all zeros is reserved, and a new value is all zeros. Inserting and erasing move values.
template <typename Key, typename Value>
class FlatMap {
 public:
  size_t size() const { return size_; }

  Value* find(Key key) {
    if (size_ == 0) return nullptr;
    Slot& slot = slot_for(key);
    return slot.is_empty() ? nullptr : &slot.value;
  }

  /// Null if there is no memory for a new key.
  Value* find_or_insert(Key key) {
    if (size_ >= capacity_ / (capacity_ < kLargeCapacity ? 4 : 2) && !grow()) return find(key);
    Slot& slot = slot_for(key);
    if (slot.is_empty()) {
      slot.key = key;
      ++size_;
    }
    return &slot.value;
  }

  /// Erases the key and returns its value, or zeros.
  Value take(Key key) {
    if (size_ == 0) return {};
    Slot& slot = slot_for(key);
    const Value value = slot.value;
    if (!slot.is_empty()) close_gap(&slot - slots_);
    return value;
  }

 private:
  struct Slot {
    Key key;
    Value value;

    bool is_empty() const { return key == Key{}; }
  };

  static constexpr size_t kFirstCapacity = 512;
  /// Smaller tables are kept sparser, which costs little memory and spares most searches a second step.
  static constexpr size_t kLargeCapacity = 1 << 13;

  size_t home_of(Key key) const { return hash_key(key) >> shift_; }
  size_t wrap(size_t index) const { return index & (capacity_ - 1); }

  Slot& slot_for(Key key) {
    size_t index = home_of(key);
    while (slots_[index].key != key && !slots_[index].is_empty()) index = wrap(index + 1);
    return slots_[index];
  }

  /// Moves later keys back instead of leaving a marker, so that the table never fills up with the past.
  void close_gap(size_t gap) {
    for (size_t index = wrap(gap + 1); !slots_[index].is_empty(); index = wrap(index + 1)) {
      if (wrap(index - home_of(slots_[index].key)) < wrap(index - gap)) continue;
      slots_[gap] = slots_[index];
      gap = index;
    }
    slots_[gap] = {};
    --size_;
  }

  [[gnu::noinline]] bool grow() {
    FlatMap larger;
    larger.capacity_ = capacity_ == 0 ? kFirstCapacity : capacity_ * 2;
    larger.shift_ = 64 - std::countr_zero(larger.capacity_);
    larger.size_ = size_;
    larger.slots_ = static_cast<Slot*>(map_memory(larger.capacity_ * sizeof(Slot)));
    if (larger.slots_ == nullptr) return false;
    for (size_t index = 0; index < capacity_; ++index) {
      if (!slots_[index].is_empty()) larger.slot_for(slots_[index].key) = slots_[index];
    }
    unmap();
    *this = larger;
    return true;
  }

  void unmap() {
    if (slots_ != nullptr) system_call(SYS_munmap, slots_, capacity_ * sizeof(Slot));
  }

  Slot* slots_ = nullptr;
  size_t capacity_ = 0;
  size_t size_ = 0;
  unsigned shift_ = 0;
};

}  // namespace assay::probe
