// Remembers, per instruction, the one-word recipe that unwinds it. Lock-free and safe in a signal handler.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

#include "harness/probe/core/system.hpp"
#include "harness/probe/core/trace_format.hpp"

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

class StepCache {
 public:
  QuickStep find(Frame frame) const {
    const Entry& entry = entries_[index_of(frame)];
    const uint64_t step = entry.step.load(std::memory_order_relaxed);
    const bool matches = (entry.check.load(std::memory_order_relaxed) ^ scatter(step)) == frame;
    return matches ? std::bit_cast<QuickStep>(step) : QuickStep{};
  }

  void store(Frame frame, QuickStep step) {
    Entry& entry = entries_[index_of(frame)];
    const auto bits = std::bit_cast<uint64_t>(step);
    entry.step.store(bits, std::memory_order_relaxed);
    entry.check.store(frame ^ scatter(bits), std::memory_order_relaxed);
  }

 private:
  /// The key is mixed with the value, so an entry torn by two writers matches neither's key.
  struct Entry {
    std::atomic<uint64_t> check{0};
    std::atomic<uint64_t> step{0};
  };

  static constexpr unsigned kIndexBits = 13;
  static size_t index_of(Frame frame) { return scatter(frame) >> (64 - kIndexBits); }

  std::array<Entry, size_t{1} << kIndexBits> entries_{};
};

/// The steps of one thread's previous walk, in order. Successive stacks share their outer frames, and a step
/// that is at hand before its frame is known lets the CPU fetch many return addresses at once, where the
/// cache would make it wait for each in turn. All zeros is a valid state.
class RecentSteps {
 public:
  struct Entry {
    uintptr_t stack_pointer;
    Frame frame;
    QuickStep step;
  };

  /// Reads the previous walk while it writes the next.
  class Cursor {
   public:
    /// Frames must be asked for from the innermost outwards. Null if the previous walk had another frame
    /// there.
    const Entry* find(uintptr_t stack_pointer, Frame frame) {
      while (previous_ != previous_end_ && previous_->stack_pointer < stack_pointer) ++previous_;
      return previous_ != previous_end_ && previous_->frame == frame ? previous_++ : nullptr;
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
