#pragma once

#include <gelf.h>

#include <memory>
#include <span>
#include <vector>

#include "evidence/base/files.hpp"

namespace assay {

// An object file, or one member of an archive. Its views live as long as it does.
struct InputObject {
  struct Section {
    std::string_view name;
    Elf64_Shdr header{};
    std::string_view bytes;  // empty unless it is loaded and the file holds it
    std::span<const Elf64_Rela> relocations;
    std::string_view group;  // the signature of its COMDAT group, of which a link keeps one copy
  };
  struct Symbol {
    std::string_view name;
    Elf64_Sym entry{};
    std::size_t section = 0;  // 0 unless it is defined in one

    int type() const { return ELF64_ST_TYPE(entry.st_info); }
    int binding() const { return ELF64_ST_BIND(entry.st_info); }
  };

  std::string member;  // empty unless it is one
  int machine = 0;
  std::vector<Section> sections;  // by their indices in the file
  std::vector<Symbol> symbols;
  std::shared_ptr<Elf> handle;
};

// The file itself, or all the members of an archive that are objects. Throws Error if it is neither, or holds
// what cannot be understood.
std::vector<InputObject> read_input_objects(const fs::path& file);

}  // namespace assay
