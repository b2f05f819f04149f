#include "harness/guest/probe/unwind/expression.hpp"

namespace assay::probe {
namespace {

enum class Operation : uint8_t {
  deref = 0x06,
  const1u = 0x08,
  const1s = 0x09,
  const2u = 0x0a,
  const2s = 0x0b,
  const4u = 0x0c,
  const4s = 0x0d,
  const8u = 0x0e,
  const8s = 0x0f,
  constu = 0x10,
  consts = 0x11,
  dup = 0x12,
  drop = 0x13,
  bit_and = 0x1a,
  minus = 0x1c,
  mul = 0x1e,
  bit_or = 0x21,
  plus = 0x22,
  plus_uconst = 0x23,
  shl = 0x24,
  shr = 0x25,
  bit_xor = 0x27,
  eq = 0x29,
  ge = 0x2a,
  gt = 0x2b,
  le = 0x2c,
  lt = 0x2d,
  ne = 0x2e,
  bregx = 0x92,
  nop = 0x96,
};
constexpr uint8_t kFirstLiteral = 0x30;
constexpr uint8_t kFirstBaseRegister = 0x70;

std::optional<uintptr_t> apply_binary(Operation operation, uintptr_t a, uintptr_t b) {
  const auto signed_a = static_cast<intptr_t>(a);
  const auto signed_b = static_cast<intptr_t>(b);
  switch (operation) {
    case Operation::bit_and:
      return a & b;
    case Operation::bit_or:
      return a | b;
    case Operation::bit_xor:
      return a ^ b;
    case Operation::plus:
      return a + b;
    case Operation::minus:
      return a - b;
    case Operation::mul:
      return a * b;
    case Operation::shl:
      return b < 64 ? a << b : 0;
    case Operation::shr:
      return b < 64 ? a >> b : 0;
    case Operation::eq:
      return a == b;
    case Operation::ne:
      return a != b;
    case Operation::ge:
      return signed_a >= signed_b;
    case Operation::gt:
      return signed_a > signed_b;
    case Operation::le:
      return signed_a <= signed_b;
    case Operation::lt:
      return signed_a < signed_b;
    default:
      return std::nullopt;
  }
}

class ExpressionMachine {
 public:
  ExpressionMachine(ByteReader code, const machine::Registers& registers, StackMemory& memory)
      : code_(code), registers_(registers), memory_(memory) {}

  std::optional<uintptr_t> run() {
    while (!code_.at_end()) execute(code_.fixed<uint8_t>());
    const uintptr_t result = pop();
    return code_.ok() ? std::optional(result) : std::nullopt;
  }

  void push(std::optional<uintptr_t> value) {
    if (!value || size_ == stack_.size()) return code_.fail();
    stack_[size_++] = *value;
  }

 private:
  uintptr_t pop() {
    if (size_ > 0) return stack_[--size_];
    code_.fail();
    return 0;
  }

  void push_register(uint64_t number) {
    const int64_t offset = code_.sleb();
    // Without a link register, the return address's column is the program counter.
    if (!machine::kHasLinkRegister && number == machine::kReturnAddress) return push(registers_.pc + offset);
    if (!registers_.has(number)) return code_.fail();
    push(registers_.values[number] + offset);
  }

  void execute(uint8_t byte) {
    if (byte >= kFirstLiteral && byte < kFirstLiteral + 32) return push(byte - kFirstLiteral);
    if (byte >= kFirstBaseRegister && byte < kFirstBaseRegister + 32)
      return push_register(byte - kFirstBaseRegister);
    const auto operation = static_cast<Operation>(byte);
    switch (operation) {
      case Operation::nop:
        return;
      case Operation::bregx:
        return push_register(code_.uleb());
      case Operation::deref:
        return push(memory_.read(pop()));
      case Operation::const1u:
        return push(code_.fixed<uint8_t>());
      case Operation::const1s:
        return push(code_.fixed<int8_t>());
      case Operation::const2u:
        return push(code_.fixed<uint16_t>());
      case Operation::const2s:
        return push(code_.fixed<int16_t>());
      case Operation::const4u:
        return push(code_.fixed<uint32_t>());
      case Operation::const4s:
        return push(code_.fixed<int32_t>());
      case Operation::const8u:
      case Operation::const8s:
        return push(code_.fixed<uint64_t>());
      case Operation::constu:
        return push(code_.uleb());
      case Operation::consts:
        return push(code_.sleb());
      case Operation::plus_uconst:
        return push(pop() + code_.uleb());
      case Operation::drop:
        pop();
        return;
      case Operation::dup: {
        const uintptr_t top = pop();
        push(top);
        return push(top);
      }
      default: {
        const uintptr_t right = pop();
        return push(apply_binary(operation, pop(), right));
      }
    }
  }

  ByteReader code_;
  const machine::Registers& registers_;
  StackMemory& memory_;
  std::array<uintptr_t, 8> stack_{};
  size_t size_ = 0;
};

}  // namespace

std::optional<uintptr_t> evaluate_expression(ByteReader code, const machine::Registers& registers,
                                             StackMemory& memory, std::optional<uintptr_t> pushed_first) {
  ExpressionMachine evaluator(code, registers, memory);
  if (pushed_first) evaluator.push(pushed_first);
  return evaluator.run();
}

}  // namespace assay::probe
