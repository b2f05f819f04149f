#pragma once

#include <set>

#include "harness/profilers/symbols/object_file.hpp"
#include "harness/project/changes/arm_folders.hpp"

namespace assay {

struct ExportedSymbol {
  bool is_function = false;
  bool is_weak = false;
};

// What the loader sees of a program or shared library.
struct ImageFile {
  // Throws Error if it is not one.
  ImageFile(const fs::path& path, const ArmFolders& folders);

  // Whether its constants hold the text.
  bool mentions(std::string_view text) const;
  // Throws Error unless there is code at that address.
  std::uint64_t offset_of_code(std::uint64_t address) const;

  ObjectFile elf;
  std::vector<GElf_Phdr> segments;
  std::string code_sha256;  // of all that is loaded, and where, but for `libraries` and the build id
  std::vector<std::string> libraries;  // its loader, what that is to load, and where to look
  std::map<std::string, ExportedSymbol> exports;
  std::map<std::string, bool> imports;  // whether each is weak
  std::uint64_t thread_local_bytes = 0;
  std::int64_t relocations = 0;  // that the loader applies
};

}  // namespace assay
