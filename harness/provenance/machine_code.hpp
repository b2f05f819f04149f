#pragma once

#include <map>

#include "harness/provenance/elf_tables.hpp"

namespace assay {

// All the code of one function in one file: its overloads, clones and cold parts, by symbol name.
struct FunctionCode {
  struct Part {
    std::uint64_t address = 0;
    std::string_view bytes;
  };

  fs::path file;
  std::multimap<std::string_view, Part> parts;
};

// The functions of a program or library, by the names that a profile gives them.
class MachineCode {
 public:
  // Holds no function if the file is gone or has no symbols.
  explicit MachineCode(const fs::path& file);

  // Null if there is no such function. It lives as long as this object.
  const FunctionCode* find(const std::string& function) const;

 private:
  std::optional<ObjectFile> file_;
  std::optional<ObjectFile> debug_file_;
  std::map<std::string, FunctionCode> functions_;
};

// Whether two functions differ in nothing but the addresses of what they refer to. Where only a disassembly
// can tell, it runs objdump if `may_disassemble`; absent if it may not or cannot.
std::optional<bool> have_same_instructions(const FunctionCode& first, const FunctionCode& second,
                                           bool may_disassemble);

// Whether they start at different offsets within a 64-byte line, which is what changes speed the most.
bool differ_in_alignment(const FunctionCode& first, const FunctionCode& second);

// One line of `objdump --no-show-raw-insn` without what changes when code or data only moves.
std::string without_addresses(std::string_view line);

}  // namespace assay
