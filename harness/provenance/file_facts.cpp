#include "harness/provenance/file_facts.hpp"

#include <dwarf.h>
#include <elf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <ctime>
#include <set>

#include "evidence/base/descriptor.hpp"
#include "evidence/base/json/codec.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/sha256.hpp"
#include "harness/os/installation.hpp"
#include "harness/os/user_cache.hpp"
#include "harness/provenance/elf_tables.hpp"

namespace assay {
namespace {

constexpr std::size_t kMostProducers = 8;

// A file can change again within one step of its file system's clock, and then looks the same.
constexpr std::time_t kSettledSeconds = 2;

// The cache has 4,096 slots, which bounds it. A slot holds the file's identity on a line, then JSON.
template <class Facts, class Compute>
Facts remembered(std::string_view kind, const fs::path& path, Compute compute) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) throw os_error("read " + path.string());
  const auto cache = user_cache_folder();
  if (!cache) return compute();

  const fs::path slot = *cache / "files" / sha256(std::string(kind) + path.string()).substr(0, 3);
  const std::string identity = fmt::format(
      "{} {} {} {} {} {}.{} {}.{}\n", assay_version(), kind, status.st_dev, status.st_ino, status.st_size,
      status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  try {
    const std::string stored = read_file(slot);
    if (stored.starts_with(identity)) return json::decode<Facts>(json::parse(stored.substr(identity.size())));
  } catch (const Error&) {  // an empty or damaged slot is a miss
  }

  const bool settled = std::time(nullptr) - status.st_ctim.tv_sec > kSettledSeconds;
  Facts facts = compute();
  try {
    if (settled) {
      fs::create_directories(slot.parent_path());
      write_file_atomically(slot, identity + json::write(json::encode(facts), json::Layout::compact));
    }
  } catch (const std::runtime_error&) {  // a cache that cannot be written only costs time
  }
  return facts;
}

// Leaves out what differs between two builds of one source in different folders: debug information, the
// build id and the library search path.
std::optional<std::string> hash_code(const ObjectFile& elf) {
  constexpr std::array<GElf_Word, 6> kBookkeeping{SHT_NOTE,   SHT_STRTAB,      SHT_DYNAMIC,
                                                  SHT_DYNSYM, SHT_GNU_verneed, SHT_GNU_verdef};
  const auto sections = sections_of(elf);
  if (sections.empty()) return std::nullopt;
  Sha256 hash;
  for (const auto& [name, header, bytes] : sections) {
    const bool bookkeeping = std::count(kBookkeeping.begin(), kBookkeeping.end(), header.sh_type) != 0;
    if ((header.sh_flags & SHF_ALLOC) == 0 || bookkeeping) continue;
    hash.add(fmt::format("{} {}\n", name, header.sh_size));
    hash.add(bytes);
  }
  for (const auto& symbol : symbols_of(elf, ".dynsym")) {
    hash.add(fmt::format("{} {}\n", symbol.name, symbol.address));
  }
  return hash.finish();
}

std::vector<std::string> find_instrumentation(const ObjectFile& elf) {
  constexpr std::array<std::pair<std::string_view, const char*>, 8> kSigns{
      {{"__asan_init", "AddressSanitizer"},
       {"__hwasan_init", "HWAddressSanitizer"},
       {"__tsan_init", "ThreadSanitizer"},
       {"__msan_init", "MemorySanitizer"},
       {"__ubsan_handle_", "UndefinedBehaviorSanitizer"},
       {"__gcov_init", "coverage"},
       {"llvm_gcov_init", "coverage"},
       {"__llvm_profile_write_file", "coverage"}}};
  std::set<std::string> found;
  for (const char* table : {".dynsym", ".symtab"}) {
    for (const auto& symbol : symbols_of(elf, table)) {
      for (const auto& [sign, name] : kSigns) {
        if (symbol.name.starts_with(sign)) found.insert(name);
      }
    }
  }
  return {found.begin(), found.end()};
}

std::vector<std::string> find_producers(const ObjectFile& elf) {
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(dwarf_begin_elf(elf.handle(), DWARF_C_READ, nullptr),
                                                      dwarf_end);
  std::map<std::string, int> units;
  Dwarf_Die die;
  for (Dwarf_CU* unit = nullptr;
       dwarf && dwarf_get_units(dwarf.get(), unit, &unit, nullptr, nullptr, &die, nullptr) == 0;) {
    Dwarf_Attribute attribute;
    const char* producer = dwarf_formstring(dwarf_attr(&die, DW_AT_producer, &attribute));
    if (producer != nullptr && !contains(producer, "GNU AS")) ++units[producer];
  }
  std::vector<std::string> producers;
  producers.reserve(units.size());
  for (const auto& [producer, count] : units) producers.push_back(producer);
  std::stable_sort(producers.begin(), producers.end(),
                   [&](const auto& a, const auto& b) { return units[a] > units[b]; });
  producers.resize(std::min(producers.size(), kMostProducers));
  return producers;
}

ProgramFacts inspect_elf(const ObjectFile& elf) {
  ProgramFacts facts{.interpreter = loader_of(elf), .code_sha256 = hash_code(elf)};
  facts.format = facts.interpreter ? ProgramFormat::dynamic_elf : ProgramFormat::static_elf;
  if (const std::string id = elf.build_id(); !id.empty()) facts.build_id = id;
  facts.instrumentation = find_instrumentation(elf);
  if (const auto comments = elf.section(".comment")) facts.comments = split(comments->bytes(), '\0');
  if (elf.section(".symtab")) facts.symbols = SymbolSource::symbol_table;
  if (elf.section(".debug_info") || elf.section(".zdebug_info")) {
    facts.symbols = SymbolSource::debug_info;
    facts.producers = find_producers(elf);
  }
  return facts;
}

ProgramFacts inspect_other_program(const fs::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 256> start{};
  const ssize_t count = file ? ::read(file.get(), start.data(), start.size()) : -1;
  if (count < 0) throw os_error("read " + path.string());
  std::string_view line(start.data(), count);
  line = line.substr(0, line.find('\n'));
  if (!line.starts_with("#!")) return {};
  return {.format = ProgramFormat::script, .interpreter = std::string(trim(line.substr(2)))};
}

}  // namespace

HashedFile hash_file_cached(const fs::path& path) {
  auto file = remembered<HashedFile>("hash", path, [&] {
    return HashedFile{.sha256 = sha256_of_file(path),
                      .bytes = static_cast<std::int64_t>(fs::file_size(path))};
  });
  file.path = path;
  return file;
}

ProgramFacts inspect_program(const fs::path& path) {
  return remembered<ProgramFacts>("program", path, [&] {
    const auto elf = ObjectFile::open(path);
    return elf ? inspect_elf(*elf) : inspect_other_program(path);
  });
}

}  // namespace assay
