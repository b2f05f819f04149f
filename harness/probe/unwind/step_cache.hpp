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

}  // namespace assay::probe
