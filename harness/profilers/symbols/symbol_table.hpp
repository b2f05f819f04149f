#pragma once

#include <cstdint>

#include "harness/profilers/symbols/object_file.hpp"

namespace assay {

// The functions of one module as its symbol tables, PLT and unwind tables show them. The files must outlive
// it.
class SymbolTable {
 public:
  SymbolTable(const ObjectFile& file, const ObjectFile* debug_file);

  // False if only exported names are left.
  bool is_full() const { return is_full_; }

  struct Symbol {
    std::uint64_t start = 0;
    std::uint64_t size = 0;
    std::string_view name;  // mangled
    bool is_plt_stub = false;
    bool is_local = false;
  };

  // Null if no symbol covers the address: never merely the nearest one.
  const Symbol* find(std::uint64_t address) const;

  // The start of the function around `address` by the unwind tables, which stripping keeps; else the address.
  std::uint64_t function_start(std::uint64_t address) const;

 private:
  bool add_symbols(const ObjectFile& file, std::string_view section_name);
  void add_plt_stubs(const ObjectFile& file);
  void read_function_starts(const ObjectFile& file);

  std::vector<Symbol> symbols_;
  std::vector<std::uint64_t> function_starts_;
  bool is_full_ = false;
};

}  // namespace assay
