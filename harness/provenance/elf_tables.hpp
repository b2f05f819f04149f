#pragma once

// What provenance reads of an ELF file. The views live as long as the file does, and a damaged part reads as
// missing.

#include "harness/profilers/symbols/object_file.hpp"

namespace assay {

struct ElfSection {
  std::string_view name;
  GElf_Shdr header{};
  std::string_view bytes;  // empty if the file holds none
};

struct ElfSymbol {
  std::string_view name;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  bool is_function = false;
};

std::vector<ElfSection> sections_of(const ObjectFile& file);

// `table` is ".symtab" or ".dynsym".
std::vector<ElfSymbol> symbols_of(const ObjectFile& file, std::string_view table);

// The dynamic loader that a program asks for.
std::optional<std::string> loader_of(const ObjectFile& file);

}  // namespace assay
