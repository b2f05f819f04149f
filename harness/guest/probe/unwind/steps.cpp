#include "harness/guest/probe/unwind/steps.hpp"

#include <cstddef>
#include <utility>

#include "harness/guest/probe/unwind/cfi.hpp"
#include "harness/guest/probe/unwind/expression.hpp"

namespace assay::probe {
namespace {

using machine::kFramePointer;
using machine::kReturnAddress;
using machine::kStackPointer;
using machine::Registers;

constexpr int32_t kWord = sizeof(uintptr_t);
constexpr QuickStep kFullRules{.kind = QuickStep::needs_full_rules};

constinit StepCache step_cache;

/// Sets the distances in `step`, if the return address and the frame pointer are saved where it can say so.
bool pack_saved_words(const UnwindRow& row, QuickStep& step) {
  const RuleKind return_kind = row.kinds[kReturnAddress];
  const RuleKind frame_kind = row.kinds[kFramePointer];
  if (return_kind == RuleKind::unchanged)
    return machine::kHasLinkRegister && frame_kind == RuleKind::unchanged;

  const int32_t return_offset = row.operands[kReturnAddress];
  if (return_kind != RuleKind::saved_at_offset || return_offset == 0 || return_offset % kWord != 0)
    return false;
  if (!std::in_range<int16_t>(return_offset / kWord)) return false;
  step.return_address_slot = static_cast<int16_t>(return_offset / kWord);
  if (frame_kind == RuleKind::unchanged) return true;

  const int64_t distance = int64_t{row.operands[kFramePointer]} - return_offset;
  if (frame_kind != RuleKind::saved_at_offset || distance == 0 || distance % kWord != 0) return false;
  step.frame_pointer_distance = static_cast<int8_t>(distance / kWord);
  return std::in_range<int8_t>(distance / kWord);
}

std::optional<uintptr_t> register_value(const Registers& registers, uint64_t number) {
  return registers.has(number) ? std::optional(registers.values[number]) : std::nullopt;
}

/// One frame with its rules, from which its caller's registers follow.
struct DescribedFrame {
  const FrameDescription& description;
  const UnwindRow& row;
  const Registers& registers;
  StackMemory& memory;

  std::optional<uintptr_t> evaluate(int32_t expression, std::optional<uintptr_t> pushed_first) const {
    return evaluate_expression(expression_of(description, expression), registers, memory, pushed_first);
  }

  std::optional<uintptr_t> cfa() const {
    if (row.cfa_is_expression) return evaluate(row.cfa_expression, std::nullopt);
    if (!registers.has(row.cfa_register)) return std::nullopt;
    return registers.values[row.cfa_register] + row.cfa_offset;
  }

  std::optional<uintptr_t> callers_value(unsigned number, uintptr_t cfa) const {
    const int32_t operand = row.operands[number];
    switch (row.kinds[number]) {
      case RuleKind::unchanged:
        return number == kStackPointer ? cfa : register_value(registers, number);
      case RuleKind::undefined:
        return std::nullopt;
      case RuleKind::saved_at_offset:
        return memory.read(cfa + operand);
      case RuleKind::is_offset:
        return cfa + operand;
      case RuleKind::in_register:
        return register_value(registers, operand);
      case RuleKind::is_expression:
        return evaluate(operand, cfa);
      case RuleKind::saved_at_expression: {
        const std::optional<uintptr_t> address = evaluate(operand, cfa);
        return address ? memory.read(*address) : std::nullopt;
      }
    }
    return std::nullopt;
  }
};

Step step_by_table(const FrameDescription& description, Registers& registers, StackMemory& memory) {
  UnwindRow row;
  if (!compute_unwind_row(description, registers.instruction(), row)) return Step::failed;
  const auto return_column = static_cast<unsigned>(description.return_column);
  if (row.kinds[return_column] == RuleKind::undefined) return Step::outermost;
  const DescribedFrame frame{description, row, registers, memory};
  const std::optional<uintptr_t> cfa = frame.cfa();
  if (!cfa) return Step::failed;

  Registers caller{};
  for (unsigned number = 0; number < machine::kRegisterCount; ++number) {
    if (const auto value = frame.callers_value(number, *cfa)) caller.set(number, *value);
  }
  if (!caller.has(return_column) || !caller.has(kStackPointer)) return Step::failed;
  caller.pc = machine::plain_code_address(caller.values[return_column]);
  caller.was_interrupted = description.is_signal_frame;
  if (!description.is_signal_frame) caller.forget(return_column);
  registers = caller;
  return Step::moved;
}

/// The context is read in place, once both ends of its general registers are known to be mapped.
Step step_out_of_signal(uintptr_t context, Registers& registers, StackMemory& memory) {
  const uintptr_t first = context + offsetof(ucontext_t, uc_mcontext);
  const uintptr_t last = first + (machine::kRegisterCount + 1) * kWord;
  if (!memory.read(first) || !memory.read(last)) return Step::failed;
  machine::load_context(*static_cast<const ucontext_t*>(memory.locate(context)), registers);
  return Step::moved;
}

bool is_return_address(uintptr_t address) {
  const std::optional<uint64_t> code = read_code(address - sizeof(uint64_t));
  return code && machine::ends_in_call(*code);
}

Step return_to(uintptr_t return_address, Registers& registers) {
  registers.forget(kReturnAddress);
  registers.pc = machine::plain_code_address(return_address);
  registers.was_interrupted = false;
  return Step::moved;
}

Step step_out_of_stub(uint64_t code, Registers& registers, StackMemory& memory) {
  const bool is_frameless = machine::is_frameless_stub(code);
  if (!registers.was_interrupted || !(is_frameless || machine::is_binding_stub(code))) return Step::failed;
  if constexpr (machine::kHasLinkRegister) {
    return registers.has(kReturnAddress) ? return_to(registers.values[kReturnAddress], registers)
                                         : Step::failed;
  }
  constexpr int kMostPushedWords = 2;
  for (int pushed = 0; pushed <= kMostPushedWords; ++pushed) {
    const uintptr_t word = memory.read(registers.values[kStackPointer] + pushed * kWord).value_or(0);
    if (!is_return_address(word)) continue;
    registers.values[kStackPointer] += (pushed + 1) * kWord;
    return_to(word, registers);
    return is_frameless && pushed == 0 ? Step::moved : Step::guessed;
  }
  return Step::failed;
}

/// On both machines a frame pointer points at the caller's frame pointer, with the return address above it.
Step step_by_frame_pointer(Registers& registers, StackMemory& memory) {
  const std::optional<uintptr_t> frame = register_value(registers, kFramePointer);
  if (!frame || *frame < registers.values[kStackPointer]) return Step::failed;
  const std::optional<uintptr_t> callers_frame = memory.read(*frame);
  const uintptr_t return_address = machine::plain_code_address(memory.read(*frame + kWord).value_or(0));
  if (!callers_frame || !is_return_address(return_address)) return Step::failed;
  registers.known = 0;
  registers.set(kFramePointer, *callers_frame);
  registers.set(kStackPointer, *frame + 2 * kWord);
  registers.pc = return_address;
  registers.was_interrupted = false;
  return Step::guessed;
}

/// A direct call must lead to the function itself, or to a PLT stub.
bool could_have_called(uintptr_t return_address, uintptr_t function_start) {
  if (find_module(return_address) == nullptr || !is_return_address(return_address)) return false;
  const uint64_t call = read_code(return_address - sizeof(uint64_t)).value_or(0);
  const std::optional<uintptr_t> target = machine::direct_call_target(call, return_address);
  if (!target || *target == function_start) return true;
  const bool crosses_modules = find_module(return_address) != find_module(function_start);
  return crosses_modules && machine::is_frameless_stub(read_code(*target).value_or(0));
}

QuickStep quick_step_of(const UnwindRow& row) {
  if (row.kinds[kReturnAddress] == RuleKind::undefined) return {.kind = QuickStep::outermost};
  if (row.cfa_is_expression || row.kinds[kStackPointer] != RuleKind::unchanged) return kFullRules;
  if (row.cfa_register != kStackPointer && row.cfa_register != kFramePointer) return kFullRules;

  QuickStep step{.cfa_offset = row.cfa_offset};
  step.kind =
      row.cfa_register == kStackPointer ? QuickStep::from_stack_pointer : QuickStep::from_frame_pointer;
  return pack_saved_words(row, step) ? step : kFullRules;
}

[[gnu::noinline]] QuickStep compile_quick_step(const Module& module, uintptr_t instruction) {
  StepCache::Range range{module.frame_at(instruction), 1, kFullRules};
  FrameDescription description;
  UnwindRow row;
  if (find_frame_description(module, instruction, description) && !description.is_signal_frame &&
      description.return_column == kReturnAddress && compute_unwind_row(description, instruction, row)) {
    range = {module.frame_at(row.code_begin), row.code_end - row.code_begin, quick_step_of(row)};
  }
  step_cache.store(module.frame_at(instruction), range);
  return range.step;
}

}  // namespace

QuickStep quick_step_at(const Module& module, uintptr_t instruction) {
  const QuickStep step = step_cache.find(module.frame_at(instruction));
  return step.kind != QuickStep::unknown ? step : compile_quick_step(module, instruction);
}

Step full_step(const Module* module, Registers& registers, StackMemory& memory) {
  FrameDescription description;
  const bool has_table =
      module != nullptr && find_frame_description(*module, registers.instruction(), description);
  if (has_table && !description.is_signal_frame) return step_by_table(description, registers, memory);

  const uint64_t code = read_code(registers.pc).value_or(0);
  if (const std::optional<uintptr_t> offset = machine::signal_context_offset(code)) {
    return step_out_of_signal(registers.values[kStackPointer] + *offset, registers, memory);
  }
  if (has_table) return step_by_table(description, registers, memory);
  if (const Step step = step_out_of_stub(code, registers, memory); step != Step::failed) return step;
  // The loader's entry point, which calls the libraries' constructors, has no table.
  if (module != nullptr && module->is_loader && !registers.was_interrupted) return Step::outermost;
  return step_by_frame_pointer(registers, memory);
}

bool search_for_frame_pointer(const Module& module, Registers& registers, StackMemory& memory) {
  FrameDescription description;
  if (registers.has(kFramePointer) || !find_frame_description(module, registers.instruction(), description)) {
    return false;
  }
  constexpr uintptr_t kLargestFrame = 64 << 10;
  constexpr uintptr_t kFrameAlignment = 16;
  const uintptr_t first =
      (registers.values[kStackPointer] + kFrameAlignment - 1) / kFrameAlignment * kFrameAlignment;
  for (uintptr_t frame = first; frame < first + kLargestFrame; frame += kFrameAlignment) {
    const std::optional<uintptr_t> word = memory.read(frame + kWord);
    if (!word) return false;
    if (!could_have_called(machine::plain_code_address(*word), description.function_start)) continue;
    registers.set(kFramePointer, frame);
    return true;
  }
  return false;
}

}  // namespace assay::probe
