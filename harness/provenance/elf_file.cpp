#include "harness/provenance/elf_file.hpp"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>

#include "evidence/support/text.hpp"

namespace assay {
namespace {

std::string_view elf_string(Elf* elf, std::size_t table, std::size_t offset) {
  const char* text = elf_strptr(elf, table, offset);
  return text != nullptr ? text : "";
}

std::string_view elf_bytes(Elf* elf, std::uint64_t offset, std::uint64_t size) {
  std::size_t file_size = 0;
  const char* file = elf_rawfile(elf, &file_size);
  if (file == nullptr || offset > file_size || size > file_size - offset) return {};
  return {file + offset, size};
}

std::vector<ElfSection> read_elf_sections(Elf* elf) {
  std::vector<ElfSection> sections;
  std::size_t names = 0;
  if (elf_getshdrstrndx(elf, &names) != 0) return sections;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr) continue;
    const auto stored = header.sh_type == SHT_NOBITS ? 0 : header.sh_size;
    sections.push_back({elf_string(elf, names, header.sh_name), header.sh_type, header.sh_flags,
                        header.sh_addr, header.sh_size, elf_bytes(elf, header.sh_offset, stored)});
  }
  return sections;
}

}  // namespace

ElfFile::ElfFile(const fs::path& path) : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  elf_version(EV_CURRENT);
  if (file_) elf_ = elf_begin(file_.get(), ELF_C_READ_MMAP, nullptr);
  if (elf_ != nullptr && elf_kind(elf_) != ELF_K_ELF) elf_end(std::exchange(elf_, nullptr));
  if (elf_ != nullptr) sections_ = read_elf_sections(elf_);
}

ElfFile::~ElfFile() { elf_end(elf_); }

const ElfSection* ElfFile::section(std::string_view name) const {
  for (const auto& section : sections_) {
    if (section.name == name) return &section;
  }
  return nullptr;
}

std::vector<ElfSymbol> ElfFile::symbols(std::uint32_t table_type) const {
  std::vector<ElfSymbol> symbols;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != table_type) continue;
    Elf_Data* table = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(table, i, &symbol) != nullptr; ++i) {
      symbols.push_back({.name = elf_string(elf_, header.sh_link, symbol.st_name),
                         .address = symbol.st_value,
                         .size = symbol.st_size,
                         .is_function = GELF_ST_TYPE(symbol.st_info) == STT_FUNC,
                         .is_defined = symbol.st_shndx != SHN_UNDEF});
    }
  }
  return symbols;
}

std::optional<std::string> ElfFile::loader() const {
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(elf_, i, &segment) != nullptr; ++i) {
    if (segment.p_type != PT_INTERP) continue;
    const std::string_view path = elf_bytes(elf_, segment.p_offset, segment.p_filesz);
    return std::string(path.substr(0, path.find('\0')));
  }
  return std::nullopt;
}

std::optional<std::string> ElfFile::build_id() const {
  const void* id = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(elf_, &id);
  if (size <= 0) return std::nullopt;
  return to_hex({static_cast<const char*>(id), static_cast<std::size_t>(size)});
}

}  // namespace assay
