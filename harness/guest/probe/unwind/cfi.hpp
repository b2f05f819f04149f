// Runs DWARF call frame instructions (DWARF 5, section 6.4). Safe in a signal handler.
#pragma once

#include <array>
#include <cstdint>

#include "harness/guest/probe/unwind/eh_frame.hpp"
#include "harness/guest/wire/machine/machine.hpp"

namespace assay::probe {

/// Where the caller's value of a register is. "CFA" is the stack pointer just before the call.
enum class RuleKind : uint8_t {
  unchanged,
  undefined,
  saved_at_offset,  ///< In memory at CFA + operand.
  is_offset,        ///< CFA + operand itself.
  in_register,
  saved_at_expression,  ///< The operand is the expression's distance from the function's start.
  is_expression,
};

/// How to get from one instruction's frame to its caller's. Kept small: it lives on the host's stack.
struct UnwindRow {
  std::array<int32_t, machine::kRegisterCount> operands;
  std::array<RuleKind, machine::kRegisterCount> kinds;
  bool cfa_is_expression;
  uint8_t cfa_register;
  int32_t cfa_offset;
  int32_t cfa_expression;
  /// The instructions for which all of this holds.
  uintptr_t code_begin;
  uintptr_t code_end;
};

/// False if the instructions are malformed or not supported.
bool compute_unwind_row(const FrameDescription& description, uintptr_t address, UnwindRow& row);

/// The bytes of the expression that an operand of such a row names.
ByteReader expression_of(const FrameDescription& description, int32_t operand);

}  // namespace assay::probe
