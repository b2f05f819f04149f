#pragma once

#include <ucontext.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <optional>

#include "harness/guest/wire/machine/registers.hpp"

namespace assay::probe::machine {

// DWARF numbers, from Arm's AADWARF64.
inline constexpr unsigned kFramePointer = 29;
inline constexpr unsigned kReturnAddress = 30;
inline constexpr unsigned kStackPointer = 31;
inline constexpr unsigned kRegisterCount = 32;
inline constexpr bool kHasLinkRegister = true;
inline constexpr uintptr_t kRedZone = 0;

using Registers = RegisterFile<kRegisterCount>;

/// The registers that a perf sample is asked for (x29, lr, sp, pc), and their DWARF numbers; the last is the
/// pc.
inline constexpr uint64_t kPerfRegisterMask = uint64_t{0b1111} << 29;
inline constexpr std::array<unsigned, 3> kPerfRegisters = {kFramePointer, kReturnAddress, kStackPointer};

inline long system_call(long number, long a = 0, long b = 0, long c = 0, long d = 0, long e = 0, long f = 0) {
  register long x8 __asm__("x8") = number;
  register long x0 __asm__("x0") = a;
  register long x1 __asm__("x1") = b;
  register long x2 __asm__("x2") = c;
  register long x3 __asm__("x3") = d;
  register long x4 __asm__("x4") = e;
  register long x5 __asm__("x5") = f;
  __asm__ volatile("svc #0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
  return x0;
}

inline void load_context(const ucontext_t& context, Registers& registers) {
  for (unsigned number = 0; number < kStackPointer; ++number)
    registers.set(number, context.uc_mcontext.regs[number]);
  registers.set(kStackPointer, context.uc_mcontext.sp);
  registers.pc = context.uc_mcontext.pc;
  registers.was_interrupted = true;
}

/// The registers of the function that this is inlined into.
[[gnu::always_inline]] inline void load_current(Registers& registers) {
  __asm__ volatile("str x29, %0; str x30, %1; mov x16, sp; str x16, %2; adr x16, .; str x16, %3"
                   : "=m"(registers.values[kFramePointer]), "=m"(registers.values[kReturnAddress]),
                     "=m"(registers.values[kStackPointer]), "=m"(registers.pc)
                   :
                   : "x16");
  registers.known = 1U << kFramePointer | 1U << kReturnAddress | 1U << kStackPointer;
  registers.was_interrupted = true;
}

/// Drops the signature that pointer authentication keeps in the top bits of a return address.
inline uintptr_t plain_code_address(uintptr_t address) { return address & ((uintptr_t{1} << 48) - 1); }

/// If `code`, the eight bytes at a pc, is a signal handler's way back to the kernel: where the ucontext_t
/// lies above the stack pointer. The code is `mov x8, #139; svc #0`, and the kernel gives it no unwind table.
inline std::optional<uintptr_t> signal_context_offset(uint64_t code) {
  if (code != 0xd400'0001'd280'1168) return std::nullopt;
  return sizeof(siginfo_t);
}

/// Whether `code`, which has no unwind table, is part of a PLT stub: `adrp x16; ldr x17, [x16]; add x16; br
/// x17`.
inline bool is_frameless_stub(uint64_t code) {
  const auto instruction = static_cast<uint32_t>(code);
  return (instruction & 0x9f00'001f) == 0x9000'0010 || (instruction & 0xffc0'03ff) == 0xf940'0211 ||
         (instruction & 0xffc0'03ff) == 0x9100'0210 || instruction == 0xd61f'0220;
}

/// Lazy binding needs no other instructions than those.
inline bool is_binding_stub(uint64_t /*code*/) { return false; }

/// The target of the call that `code`, the eight bytes before an address, ends in, if it is a direct one
/// (`bl`).
inline std::optional<uintptr_t> direct_call_target(uint64_t code, uintptr_t return_address) {
  const auto instruction = static_cast<uint32_t>(code >> 32);
  if ((instruction & 0xfc00'0000) != 0x9400'0000) return std::nullopt;
  return return_address - 4 + (static_cast<int32_t>(instruction << 6) >> 4);
}

/// Whether `code` ends in `bl` or `blr`.
inline bool ends_in_call(uint64_t code) {
  return direct_call_target(code, 0).has_value() || (code >> 32 & 0xffff'fc1f) == 0xd63f'0000;
}

}  // namespace assay::probe::machine
