#pragma once

#include <linux/audit.h>
#include <sys/user.h>

#include <cstdint>
#include <string_view>

namespace assay::tracer::cpu {

inline constexpr std::uint32_t kArchitecture = AUDIT_ARCH_X86_64;
inline constexpr std::string_view kTrap = "\xcc";  // int3
inline constexpr std::uint64_t kAdvanceOfTrap = 1;

inline auto& program_counter(user_regs_struct& registers) { return registers.rip; }

}  // namespace assay::tracer::cpu
