#include "harness/guest/client/libraries/catch2_unit_tests.hpp"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <span>
#include <string_view>

#if defined(__x86_64__)
#include "harness/guest/client/libraries/return_code_x86_64.hpp"
#else
#include "harness/guest/client/libraries/return_code_aarch64.hpp"
#endif

namespace assay::client {
namespace {

using Symbol = ElfW(Sym);

// The local symbols that came from one source file. Test cases' names are unique only among those.
struct SourceSymbols {
  std::span<const Symbol> symbols;
  const char* strings;

  std::string_view name_of(const Symbol& symbol) const { return strings + symbol.st_name; }

  // The function's own name with its length in front, as every mangled name inside it repeats it. Empty if
  // this is no test case. A dot marks a part of a function, or one that link-time optimisation has renamed.
  std::string_view test_identifier(const Symbol& symbol) const {
    constexpr std::string_view kMethodStart = "_ZN12_GLOBAL__N_1";
    std::string_view name = name_of(symbol);
    const bool is_method = name.starts_with(kMethodStart) && name.ends_with("4testEv");
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || !(is_method || name.starts_with("_ZL")) ||
        has(name, "."))
      return {};
    name.remove_prefix(is_method ? kMethodStart.size() : std::strlen("_ZL"));
    char* letters = nullptr;
    const std::size_t length = std::strtoul(name.data(), &letters, 10);
    name = {name.data(), std::min(letters - name.data() + length, name.size())};
    return has(name, "CATCH2_INTERNAL_TE") || has(name, "C_A_T_C_H_") ? name : std::string_view();
  }

  bool is_body(const Symbol& symbol) const {
    const std::string_view name = name_of(symbol);
    return name.starts_with("_ZTVN5Catch9Benchmark6Detail17BenchmarkFunction5modelI") &&
           !has(name, "10do_nothingE");
  }

  bool holds(const Symbol& test, const Symbol& body) const {
    const std::string_view identifier = is_body(body) ? test_identifier(test) : std::string_view();
    return !identifier.empty() && has(name_of(body), identifier);
  }

  static bool has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }
};

void for_each_source(std::span<const char> file, auto visit) {
  const auto& header = *reinterpret_cast<const ElfW(Ehdr)*>(file.data());
  if (header.e_shoff + header.e_shnum * sizeof(ElfW(Shdr)) > file.size()) return;
  const std::span sections(reinterpret_cast<const ElfW(Shdr)*>(file.data() + header.e_shoff), header.e_shnum);
  const auto table = std::ranges::find(sections, SHT_SYMTAB, &ElfW(Shdr)::sh_type);
  if (table == sections.end()) return;
  // The local symbols come first.
  const std::span locals(reinterpret_cast<const Symbol*>(file.data() + table->sh_offset), table->sh_info);
  for (auto first = locals.begin(); first != locals.end();) {
    const auto next = std::find_if(first + 1, locals.end(), [](const Symbol& symbol) {
      return ELF64_ST_TYPE(symbol.st_info) == STT_FILE;
    });
    visit(SourceSymbols{{first, next}, file.data() + sections[table->sh_link].sh_offset});
    first = next;
  }
}

std::uintptr_t base_of_program() {
  std::uintptr_t base = 0;
  const auto take_first = [](dl_phdr_info* info, std::size_t /*size*/, void* result) {
    *static_cast<std::uintptr_t*>(result) = info->dlpi_addr;
    return 1;
  };
  ::dl_iterate_phdr(take_first, &base);
  return base;
}

void make_return_at_once(std::uintptr_t function) {
  const std::uintptr_t page_bytes = ::getpagesize();
  auto* page = reinterpret_cast<char*>(function / page_bytes * page_bytes);
  auto* code = reinterpret_cast<char*>(function);
  const std::size_t bytes = code + kReturnCode.size() - page;
  if (::mprotect(page, bytes, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) return;
  std::memcpy(code, kReturnCode.data(), kReturnCode.size());
  __builtin___clear_cache(code, code + kReturnCode.size());
  ::mprotect(page, bytes, PROT_READ | PROT_EXEC);
}

void empty_unit_tests_in(std::span<const char> file, std::size_t bodies) {
  std::size_t bodies_in_tests = 0;
  for_each_source(file, [&](const SourceSymbols& source) {
    for (const Symbol& body : source.symbols) {
      const auto holds_it = [&](const Symbol& test) { return source.holds(test, body); };
      if (source.is_body(body) && std::ranges::any_of(source.symbols, holds_it)) ++bodies_in_tests;
    }
  });
  if (bodies_in_tests != bodies) return;
  const std::uintptr_t base = base_of_program();
  for_each_source(file, [&](const SourceSymbols& source) {
    for (const Symbol& test : source.symbols) {
      const auto is_held = [&](const Symbol& body) { return source.holds(test, body); };
      if (test.st_size >= kReturnCode.size() && !source.test_identifier(test).empty() &&
          std::ranges::none_of(source.symbols, is_held))
        make_return_at_once(base + test.st_value);
    }
  });
}

}  // namespace

void empty_catch2_unit_tests(std::size_t bodies) {
  const int file = ::open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  const std::size_t bytes = ::lseek(file, 0, SEEK_END);
  void* content = ::mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, file, 0);
  ::close(file);
  if (content == MAP_FAILED) return;
  empty_unit_tests_in({static_cast<const char*>(content), bytes}, bodies);
  ::munmap(content, bytes);
}

}  // namespace assay::client
