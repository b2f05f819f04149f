// Reads an ELF file as the loader mapped it. Safe in a signal handler.
#pragma once

#include <link.h>

#include <cstdint>
#include <span>
#include <string_view>

namespace assay::probe {

struct ElfImage {
  uintptr_t bias = 0;
  std::span<const ElfW(Phdr)> segments;

  /// The image whose first page is mapped at `start`. It has no segments if they are not listed in that page.
  static ElfImage mapped_at(uintptr_t start, uintptr_t bias);

  /// The first note of this owner (`name` includes the NUL) and type, or an empty span without data.
  std::span<const uint8_t> note(std::string_view name, uint32_t type) const;
  std::span<const uint8_t> build_id() const {
    return note({ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)}, NT_GNU_BUILD_ID);
  }
};

}  // namespace assay::probe
