#pragma once

#include <gelf.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "evidence/base/files.hpp"

namespace assay {

struct ObjectSection {
  GElf_Shdr header{};
  Elf_Data* data = nullptr;  // never null

  std::string_view bytes() const;
  std::size_t entries() const { return header.sh_entsize == 0 ? 0 : bytes().size() / header.sh_entsize; }
};

// In hexadecimal; empty if there is none.
std::string build_id_of(Elf* elf);

// A mapped ELF file. It holds no descriptor, and stays readable after the file is deleted.
class ObjectFile {
 public:
  // Absent if the file is unreadable or is not ELF.
  static std::optional<ObjectFile> open(const fs::path& path);

  // The kernel's code that is mapped into every process, ours included.
  static std::optional<ObjectFile> vdso();

  Elf* handle() const { return elf_.get(); }
  const fs::path& path() const { return path_; }
  GElf_Ehdr header() const;
  std::vector<GElf_Phdr> segments() const;
  std::string_view content_of(const GElf_Phdr& segment) const;
  std::string_view content() const;
  std::optional<ObjectSection> section(std::string_view name) const;

  // A name from the string table that `section` links to; empty if it is out of range.
  std::string_view string_at(const ObjectSection& section, std::size_t offset) const;

  std::string build_id() const { return build_id_of(handle()); }

  // The separate file with this one's debug information, by build id or .gnu_debuglink. Only local folders
  // are searched, and a file from another build is never returned.
  std::optional<ObjectFile> find_debug_file(const fs::path& debug_root = "/usr/lib/debug") const;

 private:
  ObjectFile(Elf* elf, fs::path path) : elf_(elf, elf_end), path_(std::move(path)) {}

  std::vector<char> image_;  // of a file that exists only in memory; outlives elf_
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  fs::path path_;
};

}  // namespace assay
