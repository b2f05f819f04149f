#pragma once

#include <array>
#include <cstdint>

namespace assay::probe {

/// The general registers of one frame, by DWARF number. Unwinding loses most of them, so each may be unknown.
template <unsigned Count>
struct RegisterFile {
  std::array<uintptr_t, Count> values;
  uint32_t known = 0;
  uintptr_t pc = 0;
  /// False when `pc` is a return address, which may already belong to the next line or function.
  bool was_interrupted = false;

  bool has(uint64_t number) const { return number < Count && (known >> number & 1) != 0; }
  void set(unsigned number, uintptr_t value) {
    values[number] = value;
    known |= uint32_t{1} << number;
  }
  void forget(unsigned number) { known &= ~(uint32_t{1} << number); }
  /// An address within the instruction that this frame is executing.
  uintptr_t instruction() const { return was_interrupted ? pc : pc - 1; }
};

}  // namespace assay::probe
