#pragma once

#include <array>

namespace assay::client {

// A function that returns at once: `endbr64; ret`.
inline constexpr std::array<unsigned char, 5> kReturnCode{0xf3, 0x0f, 0x1e, 0xfa, 0xc3};

}  // namespace assay::client
