#pragma once

#include <array>

namespace assay::client {

// A function that returns at once: `bti c; ret`.
inline constexpr std::array<unsigned char, 8> kReturnCode{0x5f, 0x24, 0x03, 0xd5, 0xc0, 0x03, 0x5f, 0xd6};

}  // namespace assay::client
