#include "harness/guest/probe/unwind/cfi.hpp"

#include <algorithm>

namespace assay::probe {
namespace {

enum class CfiOpcode : uint8_t {
  nop = 0x00,
  set_loc = 0x01,
  advance_loc1 = 0x02,
  advance_loc2 = 0x03,
  advance_loc4 = 0x04,
  offset_extended = 0x05,
  restore_extended = 0x06,
  undefined = 0x07,
  same_value = 0x08,
  in_register = 0x09,
  remember_state = 0x0a,
  restore_state = 0x0b,
  def_cfa = 0x0c,
  def_cfa_register = 0x0d,
  def_cfa_offset = 0x0e,
  def_cfa_expression = 0x0f,
  expression = 0x10,
  offset_extended_sf = 0x11,
  def_cfa_sf = 0x12,
  def_cfa_offset_sf = 0x13,
  val_offset = 0x14,
  val_offset_sf = 0x15,
  val_expression = 0x16,
  negate_ra_state = 0x2d,
  gnu_args_size = 0x2e,
  // These three carry an operand in their low six bits.
  advance_loc = 0x40,
  offset = 0x80,
  restore = 0xc0,
};

class CfiInterpreter {
 public:
  CfiInterpreter(const FrameDescription& description, uintptr_t target, UnwindRow& row)
      : description_(description), target_(target), location_(description.function_start), row_(row) {}

  bool run() {
    row_ = {};
    if (!run_to_target(description_.initial_instructions)) return false;
    initial_ = row_;
    if (!run_to_target(description_.instructions)) return false;
    const bool is_last_row = location_ <= target_;
    row_.code_begin = is_last_row ? std::max(row_begin_, location_) : row_begin_;
    row_.code_end = is_last_row ? description_.function_end : std::min(location_, description_.function_end);
    return true;
  }

 private:
  bool run_to_target(ByteReader instructions) {
    code_ = instructions;
    while (!code_.at_end() && location_ <= target_) {
      row_begin_ = std::max(row_begin_, location_);
      execute(code_.fixed<uint8_t>());
    }
    return code_.ok();
  }

  void execute(uint8_t byte) {
    const uint8_t operand = byte & 0x3f;
    switch (static_cast<CfiOpcode>(byte & 0xc0)) {
      case CfiOpcode::advance_loc:
        return advance(operand);
      case CfiOpcode::offset:
        return set_rule(operand, RuleKind::saved_at_offset, scaled(code_.uleb()));
      case CfiOpcode::restore:
        return restore_rule(operand);
      default:
        return execute_extended(static_cast<CfiOpcode>(byte));
    }
  }

  void execute_extended(CfiOpcode opcode) {
    switch (opcode) {
      case CfiOpcode::nop:
      case CfiOpcode::negate_ra_state:
        return;  // Signatures are dropped from every return address.
      case CfiOpcode::gnu_args_size:
        code_.uleb();
        return;
      case CfiOpcode::set_loc:
        location_ = code_.pointer(description_.pointer_encoding);
        return;
      case CfiOpcode::advance_loc1:
        return advance(code_.fixed<uint8_t>());
      case CfiOpcode::advance_loc2:
        return advance(code_.fixed<uint16_t>());
      case CfiOpcode::advance_loc4:
        return advance(code_.fixed<uint32_t>());
      case CfiOpcode::remember_state:
        return remember_state();
      case CfiOpcode::restore_state:
        return restore_state();
      case CfiOpcode::def_cfa:
        set_cfa_register(code_.uleb());
        row_.cfa_offset = code_.uleb();
        return;
      case CfiOpcode::def_cfa_sf:
        set_cfa_register(code_.uleb());
        row_.cfa_offset = scaled(code_.sleb());
        return;
      case CfiOpcode::def_cfa_register:
        return set_cfa_register(code_.uleb());
      case CfiOpcode::def_cfa_offset:
        row_.cfa_offset = code_.uleb();
        return;
      case CfiOpcode::def_cfa_offset_sf:
        row_.cfa_offset = scaled(code_.sleb());
        return;
      case CfiOpcode::def_cfa_expression:
        row_.cfa_is_expression = true;
        row_.cfa_expression = skip_expression();
        return;
      default:
        return execute_on_register(opcode, code_.uleb());
    }
  }

  void execute_on_register(CfiOpcode opcode, uint64_t number) {
    switch (opcode) {
      case CfiOpcode::restore_extended:
        return restore_rule(number);
      case CfiOpcode::undefined:
        return set_rule(number, RuleKind::undefined, 0);
      case CfiOpcode::same_value:
        return set_rule(number, RuleKind::unchanged, 0);
      case CfiOpcode::in_register:
        return set_rule(number, RuleKind::in_register, code_.uleb());
      case CfiOpcode::offset_extended:
        return set_rule(number, RuleKind::saved_at_offset, scaled(code_.uleb()));
      case CfiOpcode::offset_extended_sf:
        return set_rule(number, RuleKind::saved_at_offset, scaled(code_.sleb()));
      case CfiOpcode::val_offset:
        return set_rule(number, RuleKind::is_offset, scaled(code_.uleb()));
      case CfiOpcode::val_offset_sf:
        return set_rule(number, RuleKind::is_offset, scaled(code_.sleb()));
      case CfiOpcode::expression:
        return set_rule(number, RuleKind::saved_at_expression, skip_expression());
      case CfiOpcode::val_expression:
        return set_rule(number, RuleKind::is_expression, skip_expression());
      default:
        return code_.fail();
    }
  }

  int32_t scaled(uint64_t factor) const { return static_cast<int32_t>(factor * description_.data_alignment); }

  void advance(uint64_t steps) { location_ += steps * description_.code_alignment; }

  int32_t skip_expression() {
    const auto distance = static_cast<int32_t>(code_.position() - description_.function_start);
    code_.take(code_.uleb());
    return distance;
  }

  void set_cfa_register(uint64_t number) {
    row_.cfa_is_expression = false;
    row_.cfa_register = std::min<uint64_t>(number, machine::kRegisterCount);
  }

  /// Rules for vector registers are read and dropped.
  void set_rule(uint64_t number, RuleKind kind, int32_t operand) {
    if (number >= machine::kRegisterCount) return;
    row_.kinds[number] = kind;
    row_.operands[number] = operand;
  }

  void restore_rule(uint64_t number) {
    if (number < machine::kRegisterCount) set_rule(number, initial_.kinds[number], initial_.operands[number]);
  }

  void remember_state() {
    if (remembered_count_ == remembered_.size()) return code_.fail();
    remembered_[remembered_count_++] = row_;
  }

  void restore_state() {
    if (remembered_count_ == 0) return code_.fail();
    row_ = remembered_[--remembered_count_];
  }

  const FrameDescription& description_;
  uintptr_t target_;
  uintptr_t location_;
  uintptr_t row_begin_ = description_.function_start;
  UnwindRow& row_;
  ByteReader code_;
  UnwindRow initial_{};
  std::array<UnwindRow, 3> remembered_;  // Compilers nest one deep.
  size_t remembered_count_ = 0;
};

}  // namespace

bool compute_unwind_row(const FrameDescription& description, uintptr_t address, UnwindRow& row) {
  return description.return_column < machine::kRegisterCount &&
         CfiInterpreter(description, address, row).run();
}

ByteReader expression_of(const FrameDescription& description, int32_t operand) {
  // Its length was checked against the entry when the row was computed.
  ByteReader reader(description.function_start + operand, UINTPTR_MAX);
  return reader.take(reader.uleb());
}

}  // namespace assay::probe
