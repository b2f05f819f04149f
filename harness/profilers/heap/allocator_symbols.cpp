#include "harness/profilers/heap/allocator_symbols.hpp"

#include <algorithm>

#include "evidence/base/text.hpp"
#include "harness/profilers/symbols/object_file.hpp"

namespace assay {
namespace {

using NameParts = std::initializer_list<std::string_view>;

bool is_spelled(std::string_view name, NameParts prefixes, NameParts stems, NameParts suffixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) {
    if (!name.starts_with(prefix)) return false;
    const std::string_view rest = name.substr(prefix.size());
    return std::ranges::any_of(stems, [&](std::string_view stem) {
      return rest.starts_with(stem) && std::ranges::count(suffixes, rest.substr(stem.size())) > 0;
    });
  });
}

void for_each_symbol(const ObjectFile& file, std::string_view table, auto visit) {
  const auto symbols = file.section(table);
  for (std::size_t index = 0; symbols && index < symbols->entries(); ++index) {
    GElf_Sym symbol{};
    if (gelf_getsym(symbols->data, static_cast<int>(index), &symbol) == nullptr) continue;
    const int type = GELF_ST_TYPE(symbol.st_info);
    if (symbol.st_shndx != SHN_UNDEF && type != STT_FUNC && type != STT_GNU_IFUNC) continue;
    visit(file.string_at(*symbols, symbol.st_name), symbol);
  }
}

// A stripped file still holds its allocator's messages.
std::optional<std::string> allocator_by_messages(const ObjectFile& file) {
  constexpr std::array<std::pair<std::string_view, const char*>, 3> kMessages{
      {{"mimalloc: warning: ", "mi_malloc"},
       {"<jemalloc>: Malformed conf", "mallocx"},
       {"src/tcmalloc.cc", "tc_malloc"}}};
  const auto constants = file.section(".rodata");
  for (const auto& [message, function] : kMessages) {
    if (constants && contains(constants->bytes(), message)) return function;
  }
  return std::nullopt;
}

// Whether the file is an allocator and nothing else, so that no code of the program's calls it from within.
bool is_allocator_library(std::string_view name) {
  return std::ranges::any_of(
      NameParts{"libjemalloc", "libtcmalloc", "libmimalloc", "libsnmalloc", "librpmalloc", "libtbbmalloc"},
      [&](std::string_view start) { return name.starts_with(start); });
}

}  // namespace

bool is_direct_allocator_function(std::string_view name) {
  name = name.substr(0, name.find_first_of(".@"));  // a compiler's clone, or a version
  const NameParts suffixes{"",   "_small",  "_aligned", "_aligned_at",      "_nothrow", "_aligned_nothrow",
                           "_n", "_atomic", "_generic", "_skip_new_handler"};
  return is_spelled(name, {"", "je_", "_rjem_", "je_arrow_", "duckdb_je_"}, {"mallocx", "rallocx", "xallocx"},
                    {""}) ||
         is_spelled(name, {"mi_", "mi_heap_", "tc_"},
                    {"new", "newarray", "alloc_new", "new_realloc", "new_reallocn", "strdup", "strndup"},
                    suffixes) ||
         is_spelled(name,
                    {"mi_", "_mi_", "mi_heap_", "je_", "_rjem_", "je_arrow_", "duckdb_je_", "tc_", "sn_",
                     "rp", "dl", "mspace_", "scalable_", "GC_", "__libc_"},
                    {"malloc", "mallocn", "calloc", "zalloc", "realloc", "reallocn", "reallocf",
                     "reallocarray", "rezalloc", "recalloc", "memalign", "posix_memalign", "aligned_alloc",
                     "aligned_malloc", "aligned_realloc", "valloc", "pvalloc"},
                    suffixes);
}

std::optional<std::string> built_in_malloc_of(const fs::path& executable) {
  std::optional<std::string> found;
  if (const auto file = ObjectFile::open(executable)) {
    for_each_symbol(*file, ".symtab", [&](std::string_view name, const GElf_Sym& symbol) {
      if (symbol.st_shndx != SHN_UNDEF && name == "malloc") found = name;
    });
  }
  return found;
}

const DirectAllocationFinder::Symbols& DirectAllocationFinder::symbols_in(const fs::path& path) {
  const auto [entry, is_new] = by_file_.try_emplace(path);
  Symbols& symbols = entry->second;
  const auto file = is_new ? ObjectFile::open(path) : std::nullopt;
  if (!file) return symbols;
  for (const std::string_view table : {".dynsym", ".symtab"}) {
    for_each_symbol(*file, table, [&](std::string_view name, const GElf_Sym& symbol) {
      if (!is_direct_allocator_function(name)) return;
      auto& imports = GELF_ST_BIND(symbol.st_info) == STB_WEAK ? symbols.weakly_imported : symbols.imported;
      (symbol.st_shndx == SHN_UNDEF ? imports : symbols.defined).emplace_back(name.substr(0, name.find('@')));
    });
  }
  if (symbols.defined.empty() && !file->section(".symtab")) {
    if (auto function = allocator_by_messages(*file)) symbols.defined.push_back(std::move(*function));
  }
  return symbols;
}

std::optional<DirectAllocation> DirectAllocationFinder::find(const std::vector<fs::path>& files,
                                                             const std::optional<std::string>& allocator) {
  const auto is_defined = [&](const std::string& function) {
    return std::ranges::any_of(files, [&](const fs::path& path) {
      return std::ranges::count(symbols_in(path).defined, function) > 0;
    });
  };
  std::optional<DirectAllocation> built_in;
  for (const fs::path& path : files) {
    const std::string name = valid_utf8(path.filename().string());
    // The C library is in every process, whichever allocator stands in front of it.
    const bool is_c_library = name.starts_with("libc.so") || name.starts_with("libc-");
    if (is_c_library || (name == allocator && is_allocator_library(name))) continue;
    const Symbols& symbols = symbols_in(path);
    if (!symbols.imported.empty()) return DirectAllocation{name, symbols.imported.front(), true};
    const auto bound = std::ranges::find_if(symbols.weakly_imported, is_defined);
    if (bound != symbols.weakly_imported.end()) return DirectAllocation{name, *bound, true};
    if (!built_in && !symbols.defined.empty()) built_in = {name, symbols.defined.front(), false};
  }
  return built_in;
}

}  // namespace assay
