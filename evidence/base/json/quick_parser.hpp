#pragma once

#include <optional>

#include "evidence/base/json/value.hpp"

namespace assay::json {

// A value takes twenty times the memory of its shortest spelling.
inline constexpr std::int64_t kMaxValues = 50'000'000;

// Raw files are mostly structure, ASCII names and whole numbers, which this reads several times faster than
// the library does. It hands every other scalar to `parse_scalar`, which may throw. Absent if the text is
// anything but a plainly valid document without repeated keys: the library then decides, and words the error.
std::optional<Value> parse_quickly(std::string_view text, Value (*parse_scalar)(std::string_view));

}  // namespace assay::json
