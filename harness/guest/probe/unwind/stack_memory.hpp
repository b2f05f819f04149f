// Reads a stack without ever faulting, whatever a wrong unwind table points at. Safe in a signal handler.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace assay::probe {

/// The part of a live stack that needs no check, as a value that fits in two registers.
struct PlainStack {
  uintptr_t low;
  uintptr_t span;

  bool holds(uintptr_t address) const { return address - low < span; }

  /// For an address that it holds.
  static uintptr_t at(uintptr_t address) {
    uintptr_t word = 0;
    __builtin_memcpy(&word, reinterpret_cast<const void*>(address), sizeof(word));
    return word;
  }

  std::optional<uintptr_t> read(uintptr_t address) const {
    if (!holds(address)) return std::nullopt;
    return at(address);
  }
};

class StackMemory {
 public:
  /// The calling thread's memory, from `stack_pointer` up. Reads on its own stack are plain loads; elsewhere
  /// (a fiber, a signal stack) each page is first checked with the kernel.
  static StackMemory of_this_thread(uintptr_t stack_pointer);

  /// A copy of a stack that began at `stack_pointer`. Nothing else can be read.
  static StackMemory of_copy(uintptr_t stack_pointer, std::span<const char> copy);

  std::optional<uintptr_t> read(uintptr_t address) {
    if (address - low_ >= span_ && !admit(address)) return std::nullopt;
    uintptr_t word = 0;
    __builtin_memcpy(&word, locate(address), sizeof(word));
    return word;
  }

  /// Empty for a copy.
  PlainStack plain_part() const { return {low_, is_live_ ? span_ : 0}; }

  /// Where the bytes of `address` are to be found. Checks nothing.
  const void* locate(uintptr_t address) const { return reinterpret_cast<const void*>(address + shift_); }

 private:
  bool admit(uintptr_t address);

  uintptr_t low_ = 0;
  uintptr_t span_ = 0;  ///< A word may start at any of this many addresses from `low_`.
  uintptr_t shift_ = 0;
  uintptr_t checked_page_ = 0;
  bool is_live_ = false;
};

/// Eight bytes of machine code, if they are mapped.
std::optional<uint64_t> read_code(uintptr_t address);

}  // namespace assay::probe
