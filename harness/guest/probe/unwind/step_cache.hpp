// Remembers the one-word recipes that unwind instructions. Lock-free and safe in a signal handler.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <span>

#include "harness/guest/probe/core/system.hpp"
#include "harness/guest/wire/trace_format.hpp"

namespace assay::probe {

/// Nearly all compiled code needs only the stack pointer, the frame pointer and two saved words to be
/// unwound.
struct QuickStep {
  enum Kind : uint8_t { unknown, from_stack_pointer, from_frame_pointer, outermost, needs_full_rules };

  int32_t cfa_offset = 0;
  /// Where the two words are saved, in words from the CFA. 0: still in its register.
  int16_t return_address_slot = 0;
  int8_t frame_pointer_distance = 0;  ///< In words from the return address's slot.
  Kind kind = unknown;
};

/// A sample seldom lands on the same instruction twice, so an entry covers all the code that shares its step.
/// Entries are handed out in order: the first touch of a page costs as much as several walks, and a short
/// process then needs few.
class StepCache {
 public:
  struct Range {
    Frame first = 0;
    uint64_t bytes = 0;
    QuickStep step;
  };

  QuickStep find(Frame frame) const {
    const QuickStep step = find_through(slot_of(frame), frame);
    return step.kind != QuickStep::unknown ? step : find_through(slot_of(block_of(frame)), frame);
  }

  /// `frame`, which lies in `range`, is found from now on, and so are the range's other frames in its block.
  void store(Frame frame, const Range& range) {
    const uint16_t place = stores_.fetch_add(1, std::memory_order_relaxed) % entries_.size();
    const auto step = std::bit_cast<uint64_t>(range.step);
    Entry& entry = entries_[place];
    entry.first.store(range.first, std::memory_order_relaxed);
    entry.bytes.store(range.bytes, std::memory_order_relaxed);
    entry.step.store(step, std::memory_order_relaxed);
    entry.check.store(check_of(range.first, range.bytes, step), std::memory_order_relaxed);
    places_[slot_of(frame)].store(place, std::memory_order_relaxed);
    places_[slot_of(block_of(frame))].store(place, std::memory_order_relaxed);
  }

 private:
  struct Entry {
    std::atomic<uint64_t> first{0};
    std::atomic<uint64_t> bytes{0};
    std::atomic<uint64_t> step{0};
    std::atomic<uint64_t> check{0};  ///< Tells an entry that is half written, or torn by two writers.
  };

  static constexpr unsigned kSlotBits = 13;
  static constexpr uint64_t kBlockBytes = 256;

  static Frame block_of(Frame frame) { return frame | (kBlockBytes - 1); }
  static size_t slot_of(Frame frame) { return scatter(frame) >> (64 - kSlotBits); }
  static uint64_t check_of(Frame first, uint64_t bytes, uint64_t step) {
    return first ^ scatter(step ^ std::rotl(scatter(bytes), 32));
  }

  QuickStep find_through(size_t slot, Frame frame) const {
    const Entry& entry = entries_[places_[slot].load(std::memory_order_relaxed)];
    const uint64_t first = entry.first.load(std::memory_order_relaxed);
    const uint64_t bytes = entry.bytes.load(std::memory_order_relaxed);
    const uint64_t step = entry.step.load(std::memory_order_relaxed);
    const bool matches =
        frame - first < bytes && entry.check.load(std::memory_order_relaxed) == check_of(first, bytes, step);
    return matches ? std::bit_cast<QuickStep>(step) : QuickStep{};
  }

  std::array<std::atomic<uint16_t>, size_t{1} << kSlotBits> places_{};
  std::atomic<uint32_t> stores_{0};
  alignas(sizeof(Entry)) std::array<Entry, 8192> entries_{};
};

/// The steps of one thread's previous walk, in order. Successive stacks share their outer frames, and a step
/// that is at hand before its frame is known lets the CPU fetch many return addresses at once, where the
/// cache would make it wait for each in turn. All zeros is a valid state.
class RecentSteps {
 public:
  struct Entry {
    uintptr_t stack_pointer;
    uintptr_t instruction;
    Frame frame;
    QuickStep step;
  };

  /// Reads the previous walk while it writes the next.
  class Cursor {
   public:
    /// The previous walk from this place outwards, as far as there is room to keep it. Places must be asked
    /// for from the innermost outwards.
    std::span<const Entry> from(uintptr_t stack_pointer) {
      while (previous_ != previous_end_ && previous_->stack_pointer < stack_pointer) ++previous_;
      return {previous_, static_cast<size_t>(std::min(previous_end_ - previous_, next_end_ - next_))};
    }
    /// The first `count` of those hold for this walk too.
    void keep(size_t count) {
      const Entry* const kept = previous_;
      Entry* const copies = next_;
      for (size_t i = 0; i < count; ++i) copies[i] = kept[i];
      previous_ += count;
      next_ += count;
    }
    void note(const Entry& entry) {
      if (next_ != next_end_) *next_++ = entry;
    }

   private:
    friend RecentSteps;
    const Entry* previous_ = nullptr;
    const Entry* previous_end_ = nullptr;
    Entry* next_ = nullptr;
    Entry* next_end_ = nullptr;
  };

  Cursor begin_walk() {
    Cursor cursor;
    cursor.previous_ = walks_[latest_].data();
    cursor.previous_end_ = cursor.previous_ + length_;
    cursor.next_ = walks_[1 - latest_].data();
    cursor.next_end_ = cursor.next_ + walks_[0].size();
    return cursor;
  }

  void end_walk(const Cursor& cursor) {
    latest_ = 1 - latest_;
    length_ = cursor.next_ - walks_[latest_].data();
  }

 private:
  size_t latest_;
  size_t length_;
  std::array<std::array<Entry, 128>, 2> walks_;
};

}  // namespace assay::probe
