#pragma once

#include <cpuid.h>

#include <array>
#include <optional>
#include <string>

namespace assay {

// What CPUID says of the hypervisor: absent on bare metal.
inline std::optional<std::string> hypervisor_signature() {
  constexpr unsigned kHypervisorBit = 1U << 31;
  constexpr unsigned kHypervisorLeaf = 0x40000000;
  unsigned eax = 0;
  std::array<unsigned, 3> name{};
  __cpuid(1, eax, name[0], name[1], name[2]);
  if ((name[1] & kHypervisorBit) == 0) return std::nullopt;
  __cpuid(kHypervisorLeaf, eax, name[0], name[1], name[2]);
  const std::string signature(reinterpret_cast<const char*>(name.data()), sizeof name);
  return signature.substr(0, signature.find('\0'));
}

}  // namespace assay
