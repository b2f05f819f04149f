#pragma once

#include <ucontext.h>

#include <array>
#include <cstdint>
#include <optional>

#include "harness/guest/wire/machine/registers.hpp"

namespace assay::probe::machine {

// DWARF numbers, from the System V psABI.
inline constexpr unsigned kFramePointer = 6;
inline constexpr unsigned kStackPointer = 7;
inline constexpr unsigned kReturnAddress = 16;
inline constexpr unsigned kRegisterCount = 17;
inline constexpr bool kHasLinkRegister = false;
/// Bytes below the stack pointer that a function may still use.
inline constexpr uintptr_t kRedZone = 128;

using Registers = RegisterFile<kRegisterCount>;

/// The registers that a perf sample is asked for (bp, sp, ip), and their DWARF numbers; the last is the pc.
inline constexpr uint64_t kPerfRegisterMask = 0b111 << 6;
inline constexpr std::array<unsigned, 2> kPerfRegisters = {kFramePointer, kStackPointer};

inline long system_call(long number, long a = 0, long b = 0, long c = 0, long d = 0, long e = 0, long f = 0) {
  register long r10 __asm__("r10") = d;
  register long r8 __asm__("r8") = e;
  register long r9 __asm__("r9") = f;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
}

inline void load_context(const ucontext_t& context, Registers& registers) {
  static constexpr std::array<uint8_t, 16> kSlots = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                                     REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                                     REG_R12, REG_R13, REG_R14, REG_R15};
  for (unsigned number = 0; number < kSlots.size(); ++number) {
    registers.set(number, context.uc_mcontext.gregs[kSlots[number]]);
  }
  registers.pc = context.uc_mcontext.gregs[REG_RIP];
  registers.was_interrupted = true;
}

/// The registers of the function that this is inlined into. rbx is the base of the loader's lazy-binding
/// frame.
[[gnu::always_inline]] inline void load_current(Registers& registers) {
  constexpr unsigned kRbx = 3;
  __asm__ volatile("mov %%rbx, %0; mov %%rbp, %1; mov %%rsp, %2; lea 0(%%rip), %%rax; mov %%rax, %3"
                   : "=m"(registers.values[kRbx]), "=m"(registers.values[kFramePointer]),
                     "=m"(registers.values[kStackPointer]), "=m"(registers.pc)
                   :
                   : "rax");
  registers.known = 1U << kRbx | 1U << kFramePointer | 1U << kStackPointer;
  registers.was_interrupted = true;
}

inline uintptr_t plain_code_address(uintptr_t address) { return address; }

/// If `code`, the eight bytes at a pc, is a signal handler's way back to the kernel: where the ucontext_t
/// lies above the stack pointer. The code is `mov $15, %rax; syscall`.
inline std::optional<uintptr_t> signal_context_offset(uint64_t code) {
  if (code != 0x0f00'0000'0fc0'c748) return std::nullopt;
  return 0;
}

/// Whether `code`, which has no unwind table, has not touched the stack since it was called: the first
/// instruction of a function (`endbr64`), or the jump of a PLT stub as lld and mold write them.
inline bool is_frameless_stub(uint64_t code) {
  return (code & 0xffff) == 0x25ff || (code & 0xff'ffff) == 0x25'fff2 || (code & 0xffff'ffff) == 0xfa1e'0ff3;
}

/// Whether `code` could be the part of such a stub that leads to lazy binding, pushing up to two words on the
/// way.
inline bool is_binding_stub(uint64_t code) {
  return (code & 0xff) == 0x68 || (code & 0xff) == 0xe9 || (code & 0xffff) == 0x35ff;
}

/// Whether `code`, the eight bytes before an address, ends in a call instruction.
inline bool ends_in_call(uint64_t code) {
  const auto byte_from_end = [code](unsigned distance) { return code >> (64 - 8 * distance) & 0xff; };
  if (byte_from_end(5) == 0xe8) return true;
  for (const unsigned length : {2, 3, 4, 6, 7}) {
    if (byte_from_end(length) == 0xff && (byte_from_end(length - 1) & 0x38) == 0x10) return true;
  }
  return false;
}

/// The target of that call, if it is a direct one.
inline std::optional<uintptr_t> direct_call_target(uint64_t code, uintptr_t return_address) {
  if ((code >> 24 & 0xff) != 0xe8) return std::nullopt;
  return return_address + static_cast<int32_t>(code >> 32);
}

}  // namespace assay::probe::machine
