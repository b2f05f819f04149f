#pragma once

#include <linux/audit.h>
#include <sys/user.h>

#include <cstdint>
#include <string_view>

namespace assay::tracer::cpu {

inline constexpr std::uint32_t kArchitecture = AUDIT_ARCH_AARCH64;
inline constexpr std::string_view kTrap{"\x00\x00\x20\xd4", 4};  // brk #0
inline constexpr std::uint64_t kAdvanceOfTrap = 0;

inline auto& program_counter(user_regs_struct& registers) { return registers.pc; }

}  // namespace assay::tracer::cpu
