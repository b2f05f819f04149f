#pragma once

#include <cstdint>

std::uint64_t digest(std::uint64_t state, int words);
