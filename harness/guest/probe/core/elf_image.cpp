#include "harness/guest/probe/core/elf_image.hpp"

#include "harness/guest/probe/core/system.hpp"

namespace assay::probe {
namespace {

bool starts_with_bytes(uintptr_t address, std::string_view bytes) {
  const auto* memory = reinterpret_cast<const char*>(address);
  for (const char byte : bytes) {
    if (*memory++ != byte) return false;
  }
  return true;
}

std::span<const uint8_t> find_note(uintptr_t at, uintptr_t end, uintptr_t alignment, std::string_view name,
                                   uint32_t type) {
  const auto aligned = [alignment](uintptr_t address) {
    return (address + alignment - 1) / alignment * alignment;
  };
  while (at + sizeof(ElfW(Nhdr)) <= end) {
    const auto* note = reinterpret_cast<const ElfW(Nhdr)*>(at);
    const uintptr_t owner = at + sizeof(*note);
    const uintptr_t data = aligned(owner + note->n_namesz);
    if (data + note->n_descsz > end) break;
    if (note->n_type == type && note->n_namesz == name.size() && starts_with_bytes(owner, name)) {
      return {reinterpret_cast<const uint8_t*>(data), note->n_descsz};
    }
    at = aligned(data + note->n_descsz);
  }
  return {};
}

}  // namespace

ElfImage ElfImage::mapped_at(uintptr_t start, uintptr_t bias) {
  if (!starts_with_bytes(start, {ELFMAG, SELFMAG})) return {bias, {}};
  const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(start);
  if (header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) > kSmallPage) return {bias, {}};
  return {bias, {reinterpret_cast<const ElfW(Phdr)*>(start + header->e_phoff), header->e_phnum}};
}

std::span<const uint8_t> ElfImage::note(std::string_view name, uint32_t type) const {
  for (const ElfW(Phdr) & segment : segments) {
    if (segment.p_type != PT_NOTE) continue;
    const uintptr_t begin = bias + segment.p_vaddr;
    const auto found = find_note(begin, begin + segment.p_memsz, segment.p_align == 8 ? 8 : 4, name, type);
    if (found.data() != nullptr) return found;
  }
  return {};
}

}  // namespace assay::probe
