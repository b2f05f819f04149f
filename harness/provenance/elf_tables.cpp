#include "harness/provenance/elf_tables.hpp"

namespace assay {

std::vector<ElfSection> sections_of(const ObjectFile& file) {
  std::vector<ElfSection> sections;
  std::size_t names = 0;
  if (elf_getshdrstrndx(file.handle(), &names) != 0) return sections;
  const std::string_view content = file.content();
  for (Elf_Scn* entry = nullptr; (entry = elf_nextscn(file.handle(), entry)) != nullptr;) {
    ElfSection section;
    if (gelf_getshdr(entry, &section.header) == nullptr) continue;
    if (const char* name = elf_strptr(file.handle(), names, section.header.sh_name)) section.name = name;
    if (section.header.sh_type != SHT_NOBITS && section.header.sh_offset <= content.size()) {
      section.bytes = content.substr(section.header.sh_offset, section.header.sh_size);
    }
    sections.push_back(section);
  }
  return sections;
}

std::vector<ElfSymbol> symbols_of(const ObjectFile& file, std::string_view table) {
  std::vector<ElfSymbol> symbols;
  const auto section = file.section(table);
  GElf_Sym symbol;
  for (int i = 0; section && gelf_getsym(section->data, i, &symbol) != nullptr; ++i) {
    symbols.push_back({.name = file.string_at(*section, symbol.st_name),
                       .address = symbol.st_value,
                       .size = symbol.st_size,
                       .is_function = GELF_ST_TYPE(symbol.st_info) == STT_FUNC});
  }
  return symbols;
}

std::optional<std::string> loader_of(const ObjectFile& file) {
  for (const GElf_Phdr& segment : file.segments()) {
    if (segment.p_type != PT_INTERP) continue;
    const std::string_view path = file.content_of(segment);
    return std::string(path.substr(0, path.find('\0')));
  }
  return std::nullopt;
}

}  // namespace assay
