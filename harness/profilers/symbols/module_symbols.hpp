#pragma once

#include "evidence/observation/call_stacks.hpp"
#include "harness/profilers/symbols/debug_info.hpp"
#include "harness/profilers/symbols/symbol_table.hpp"

namespace assay {

// Names for the addresses of one executable or library, from the best source that it has.
class ModuleSymbols {
 public:
  // Without a file, every address shows as <label>+0x<address>.
  ModuleSymbols(std::string label, const ObjectFile* file);

  NameSource source() const;

  // Innermost first, and never empty. `address` is one in the ELF file. ProfileFrame::module is left absent.
  std::vector<ProfileFrame> frames_at(std::uint64_t address);

 private:
  void name_outermost(ProfileFrame& frame, std::uint64_t address) const;

  std::string label_;
  std::optional<ObjectFile> debug_file_;
  std::optional<SymbolTable> symbols_;
  std::unique_ptr<DebugInfo> debug_info_;
  std::optional<DebugGap> gap_;  // of the whole file
};

}  // namespace assay
