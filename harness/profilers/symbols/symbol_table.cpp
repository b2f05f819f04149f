#include "harness/profilers/symbols/symbol_table.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <tuple>

namespace assay {
namespace {

template <class Number>
Number number_at(std::string_view bytes, std::size_t offset) {
  Number number = 0;
  if (offset + sizeof(number) <= bytes.size()) std::memcpy(&number, bytes.data() + offset, sizeof(number));
  return number;
}

// Of several names for one address, the one that a programmer would have written comes first.
auto alias_order(const SymbolTable::Symbol& symbol) {
  return std::tuple(symbol.start, symbol.size == 0, symbol.name.find_first_not_of('_'), symbol.is_local,
                    symbol.name.find('@') != symbol.name.find("@@"), symbol.name.size(), symbol.name);
}

// The imported function whose address the loader stores in each slot of the global offset table.
std::map<std::uint64_t, std::string_view> imports_by_slot(const ObjectFile& file) {
  std::map<std::uint64_t, std::string_view> imports;
  const auto symbols = file.section(".dynsym");
  for (const char* name : {".rela.plt", ".rela.dyn"}) {
    const auto relocations = file.section(name);
    for (std::size_t i = 0; symbols && relocations && i < relocations->entries(); ++i) {
      GElf_Rela relocation{};
      GElf_Sym symbol{};
      if (gelf_getrela(relocations->data, i, &relocation) == nullptr || GELF_R_SYM(relocation.r_info) == 0)
        continue;
      if (gelf_getsym(symbols->data, GELF_R_SYM(relocation.r_info), &symbol) == nullptr) continue;
      imports[relocation.r_offset] = file.string_at(*symbols, symbol.st_name);
    }
  }
  return imports;
}

// The slot behind `jmp *slot(%rip)`.
std::uint64_t slot_of_x86_stub(std::string_view code, std::uint64_t address) {
  const auto jump = code.find("\xff\x25");
  return jump == std::string_view::npos ? 0 : address + jump + 6 + number_at<std::int32_t>(code, jump + 2);
}

// The slot behind `adrp x16, page; ldr x17, [x16, offset]`.
std::uint64_t slot_of_aarch64_stub(std::string_view code, std::uint64_t address) {
  const auto adrp = number_at<std::uint32_t>(code, 0);
  const auto load = number_at<std::uint32_t>(code, 4);
  if ((adrp & 0x9f00'001f) != 0x9000'0010) return 0;
  const std::int64_t pages = static_cast<std::int32_t>(((adrp >> 5 << 2) | (adrp >> 29 & 3)) << 11) >> 11;
  return (address & ~std::uint64_t{0xfff}) + pages * 0x1000 + (load >> 10 & 0xfff) * 8;
}

}  // namespace

SymbolTable::SymbolTable(const ObjectFile& file, const ObjectFile* debug_file) {
  is_full_ = add_symbols(file, ".symtab") || (debug_file != nullptr && add_symbols(*debug_file, ".symtab"));
  add_symbols(file, ".dynsym");
  add_plt_stubs(file);
  read_function_starts(file);
  std::sort(symbols_.begin(), symbols_.end(), [](const Symbol& a, const Symbol& b) {
    return a.start != b.start ? a.start < b.start : alias_order(a) < alias_order(b);
  });
  const auto same_start = [](const Symbol& a, const Symbol& b) { return a.start == b.start; };
  symbols_.erase(std::unique(symbols_.begin(), symbols_.end(), same_start), symbols_.end());
}

bool SymbolTable::add_symbols(const ObjectFile& file, std::string_view section_name) {
  const auto section = file.section(section_name);
  if (!section) return false;
  for (std::size_t i = 0; i < section->entries(); ++i) {
    GElf_Sym symbol{};
    if (gelf_getsym(section->data, i, &symbol) == nullptr || symbol.st_shndx == SHN_UNDEF) continue;
    const std::string_view name = file.string_at(*section, symbol.st_name);
    if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || name.empty()) continue;
    symbols_.push_back(
        {symbol.st_value, symbol.st_size, name, false, GELF_ST_BIND(symbol.st_info) == STB_LOCAL});
  }
  return true;
}

void SymbolTable::add_plt_stubs(const ObjectFile& file) {
  const auto imports = imports_by_slot(file);
  const auto slot_of = file.header().e_machine == EM_AARCH64 ? slot_of_aarch64_stub : slot_of_x86_stub;
  for (const char* name : {".plt", ".plt.sec", ".plt.got"}) {
    const auto section = file.section(name);
    if (!section) continue;
    const std::size_t stub_bytes = section->header.sh_entsize == 8 ? 8 : 16;
    for (std::size_t offset = 0; offset < section->bytes().size(); offset += stub_bytes) {
      const std::uint64_t address = section->header.sh_addr + offset;
      const auto import = imports.find(slot_of(section->bytes().substr(offset, stub_bytes), address));
      symbols_.push_back({address, stub_bytes, import != imports.end() ? import->second : "", true});
    }
  }
}

// .eh_frame_hdr: four bytes of version and encodings, a pointer, a count, then sorted pairs of relative
// addresses.
void SymbolTable::read_function_starts(const ObjectFile& file) {
  constexpr std::size_t kTableOffset = 12;
  for (const GElf_Phdr& segment : file.segments()) {
    const std::string_view bytes = file.content_of(segment);
    if (segment.p_type != PT_GNU_EH_FRAME || !bytes.starts_with("\x01\x1b\x03\x3b")) continue;
    const std::size_t end =
        std::min(bytes.size(), kTableOffset + std::size_t{8} * number_at<std::uint32_t>(bytes, 8));
    for (std::size_t offset = kTableOffset; offset < end; offset += 8) {
      function_starts_.push_back(segment.p_vaddr + number_at<std::int32_t>(bytes, offset));
    }
  }
  std::sort(function_starts_.begin(), function_starts_.end());
}

const SymbolTable::Symbol* SymbolTable::find(std::uint64_t address) const {
  const auto after = std::partition_point(
      symbols_.begin(), symbols_.end(), [address](const Symbol& symbol) { return symbol.start <= address; });
  if (after == symbols_.begin()) return nullptr;
  const Symbol& symbol = *(after - 1);
  const bool covers =
      symbol.size == 0 ? function_start(address) == symbol.start : address - symbol.start < symbol.size;
  return covers ? &symbol : nullptr;
}

std::uint64_t SymbolTable::function_start(std::uint64_t address) const {
  const auto after = std::upper_bound(function_starts_.begin(), function_starts_.end(), address);
  return after == function_starts_.begin() ? address : *(after - 1);
}

}  // namespace assay
