#pragma once

#include <cstdint>

#include "evidence/observation/call_stacks.hpp"
#include "harness/profilers/symbols/object_file.hpp"

namespace assay {

struct SourceFrame {
  std::string function;         // empty if the debug information has only lines here
  std::string file;             // empty if unknown
  int line = 0;                 // 0 if unknown
  std::string_view symbol;      // the function's linker symbol; empty if unknown
  std::optional<DebugGap> gap;  // why the function is unknown, if its unit's entries are out of reach
};

// The DWARF of one module. Units are read as addresses in them are asked for. The file must outlive it.
class DebugInfo {
 public:
  // Null if the file has no debug information.
  static std::unique_ptr<DebugInfo> open(const ObjectFile& file);
  virtual ~DebugInfo() = default;

  // Innermost first: each but the last was inlined into the next. Empty if no unit covers the address.
  virtual std::vector<SourceFrame> frames_at(std::uint64_t address) = 0;
};

// Whether the file has debug sections in a compression that this libelf cannot undo, such as zstd before
// 0.189.
bool has_unreadable_compression(const ObjectFile& file);

}  // namespace assay
