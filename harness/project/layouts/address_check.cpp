#include "harness/project/layouts/address_check.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "evidence/base/error.hpp"
#include "harness/provenance/elf_tables.hpp"

namespace assay {
namespace {

// Static functions may share a name.
struct Namesakes {
  std::multiset<std::uint64_t> places;
  std::uint64_t size = 0;
};

std::map<std::string, Namesakes> functions_in(const fs::path& path) {
  constexpr std::uint64_t kBytesInPage = 4096;
  const auto file = ObjectFile::open(path);
  if (!file) throw Error("the linker wrote no ELF file to {}", path.string());
  std::map<std::string, Namesakes> functions;
  for (const ElfSymbol& symbol : symbols_of(*file, ".symtab")) {
    if (!symbol.is_function || symbol.size == 0 || symbol.address == 0) continue;
    Namesakes& namesakes = functions[std::string(symbol.name)];
    namesakes.places.insert(symbol.address % kBytesInPage);
    namesakes.size += symbol.size;
  }
  return functions;
}

}  // namespace

void check_addresses(const PerArm<fs::path>& files, LinkedLayout& layout) {
  constexpr std::size_t kMostNames = 5;
  const auto baseline = functions_in(files.reference);
  std::multimap<std::uint64_t, std::string, std::greater<>> misplaced;
  for (const auto& [name, own] : functions_in(files.subject)) {
    const auto other = baseline.find(name);
    if (other == baseline.end()) continue;
    ++layout.functions;
    const auto& theirs = other->second.places;
    if (!std::ranges::includes(own.places, theirs) && !std::ranges::includes(theirs, own.places))
      misplaced.emplace(own.size, name);
  }
  layout.misplaced += std::ssize(misplaced);
  for (const auto& [size, name] : misplaced) {
    if (layout.misplaced_names.size() < kMostNames) layout.misplaced_names.push_back(name);
  }
}

}  // namespace assay
