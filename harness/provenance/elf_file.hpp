#pragma once

#include <vector>

#include "evidence/support/descriptor.hpp"
#include "evidence/support/files.hpp"

struct Elf;

namespace assay {

struct ElfSection {
  std::string_view name;
  std::uint32_t type = 0;
  std::uint64_t flags = 0;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::string_view bytes;  // empty if the file holds none
};

struct ElfSymbol {
  std::string_view name;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  bool is_function = false;
  bool is_defined = false;
};

// An ELF file, open for reading. The views that it hands out live as long as it does. A damaged part reads as
// missing.
class ElfFile {
 public:
  explicit ElfFile(const fs::path& path);
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;
  ~ElfFile();

  // False for any other kind of file.
  explicit operator bool() const { return elf_ != nullptr; }
  Elf* get() const { return elf_; }

  const std::vector<ElfSection>& sections() const { return sections_; }
  const ElfSection* section(std::string_view name) const;

  // `table_type` is SHT_SYMTAB or SHT_DYNSYM.
  std::vector<ElfSymbol> symbols(std::uint32_t table_type) const;

  // The dynamic loader that it asks for.
  std::optional<std::string> loader() const;

  std::optional<std::string> build_id() const;

 private:
  Descriptor file_;
  Elf* elf_ = nullptr;
  std::vector<ElfSection> sections_;
};

}  // namespace assay
