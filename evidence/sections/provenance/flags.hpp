#pragma once

#include "evidence/observation/build.hpp"

namespace assay {

// What ASSAY_STABLE_LAYOUT adds: each function starts a cache line, wherever the linker puts it.
inline constexpr std::string_view kStableLayoutFlag = "-falign-functions=64";

std::vector<std::string> flag_words(const BuildLine& line);

// Whether the last -O flag of a compile line optimises. Without one, GCC and clang do not.
bool optimises(const BuildLine& line);

// -g and its kin, and warnings: flags that leave the machine code as it is.
bool leaves_code_unchanged(std::string_view flag);

}  // namespace assay
