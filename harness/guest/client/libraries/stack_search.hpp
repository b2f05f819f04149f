#pragma once

// Looks for objects that the callers on this stack are working with.

#include <cstdint>
#include <optional>
#include <span>

namespace assay::client {

// False, instead of a crash, if any of the bytes cannot be read.
bool try_copy(void* to, std::uintptr_t from, std::size_t bytes);

template <class T>
std::optional<T> try_read(std::uintptr_t address) {
  T value;
  const bool is_read = address % alignof(T) == 0 && try_copy(&value, address, sizeof value);
  return is_read ? std::optional(value) : std::nullopt;
}

// The callers' registers, then their frames from the nearest on, as far as they fit. Valid until the next
// call.
std::span<const std::uintptr_t> words_of_callers();

}  // namespace assay::client
