#pragma once

// Four kinds of CPU-bound work, each in units of a few microseconds. A call that does 101 units is 1% slower
// than one that does 100 by construction, in the very same binary.

#include <array>
#include <functional>
#include <string_view>

namespace gate {

inline constexpr std::array<std::string_view, 4> kKernels{"sort", "sha256", "json", "inflate"};

// One unit of the kernel's work, with its data set up.
std::function<void()> make_unit(std::string_view kernel);

}  // namespace gate
