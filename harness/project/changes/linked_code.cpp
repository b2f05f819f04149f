#include "harness/project/changes/linked_code.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <unordered_map>

#include "evidence/base/error.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"
#include "harness/project/changes/linked_objects.hpp"

namespace assay {
namespace {

using Section = InputObject::Section;
using Symbol = InputObject::Symbol;

// The linker keeps one copy of each string or constant in it, so those have no identity.
bool is_merged(const Section& section) {
  return (section.header.sh_flags & SHF_MERGE) != 0 && section.relocations.empty() &&
         section.header.sh_entsize > 0;
}

bool is_reached_by_reference_only(std::string_view name) {
  return std::ranges::any_of(std::array{".text", ".rodata", ".data", ".bss", ".tdata", ".tbss", ".lrodata",
                                        ".ldata", ".lbss", ".gcc_except_table"},
                             [&](std::string_view kind) {
                               return name.starts_with(kind) &&
                                      (name.size() == kind.size() || name[kind.size()] == '.');
                             });
}

// Without what a compiler numbers through the file, as in `.bss.count.3`, or names after the file's first
// symbol.
std::string steady_name(std::string_view name) {
  constexpr std::string_view kInitialiser = "_GLOBAL__sub_I_";
  if (const auto at = name.find(kInitialiser); at != std::string_view::npos)
    name = name.substr(0, at + kInitialiser.size());
  auto parts = split(name, '.');
  std::erase_if(parts, [](const std::string& part) { return parse_integer(part).has_value(); });
  return join(parts, ".");
}

// Its hot part jumps into the middle of it.
bool is_cold_part(std::string_view symbol) { return symbol.ends_with(".cold") || contains(symbol, ".cold."); }

std::uint32_t word_at(std::string_view bytes, std::size_t offset) {
  std::uint32_t word = 0;
  if (offset > bytes.size() || bytes.size() - offset < sizeof word) throw Error("an .eh_frame is damaged");
  std::memcpy(&word, bytes.data() + offset, sizeof word);
  return word;
}

// The offsets of the string or constant that holds `position`, and of its end.
std::pair<std::size_t, std::size_t> piece_around(const Section& section, std::size_t position) {
  const std::size_t unit = section.header.sh_entsize;
  std::size_t begin = position - position % unit;
  std::size_t end = begin + unit;
  const auto is_letter = [&](std::size_t at) {
    return (section.header.sh_flags & SHF_STRINGS) != 0 && at < section.bytes.size() &&
           section.bytes.substr(at, unit).find_first_not_of('\0') != std::string_view::npos;
  };
  while (begin > 0 && is_letter(begin - unit)) begin -= unit;
  while (is_letter(end - unit)) end += unit;
  return {begin, end};
}

class GraphReader {
 public:
  GraphReader(const LinkInputs& link, const ArmFolders& folders) : link_(link), folders_(folders) {
    for (LinkedObject& object : read_linked_objects(link.directory, link.map))
      units_.push_back({std::move(object)});
  }

  CodeGraph read() {
    for (Unit& unit : units_) add_sections(unit);
    for (const Unit& unit : units_) add_symbols(unit);
    for (CodeSection& section : graph_.sections) {
      std::sort(section.entries.begin(), section.entries.end());
      section.entries.erase(std::unique(section.entries.begin(), section.entries.end()),
                            section.entries.end());
      section.is_root &= !section.is_function();
    }
    add_globals();
    for (const Unit& unit : units_) add_keys(unit);
    for (const Unit& unit : units_) add_references(unit);
    return std::move(graph_);
  }

 private:
  struct Unit : LinkedObject {
    std::vector<std::optional<std::size_t>> in_graph;  // by section
  };
  struct Definition {
    const Unit* unit;
    const Symbol* symbol;

    int strength() const {
      if (symbol->entry.st_shndx == SHN_COMMON) return 4;
      return (unit->places[symbol->section].is_kept ? 3 : 0) + (symbol->binding() == STB_WEAK ? 0 : 2);
    }
  };

  void add_sections(Unit& unit) {
    unit.in_graph.resize(unit.sections.size());
    for (std::size_t i = 0; i < unit.sections.size(); ++i) {
      const Section& section = unit.sections[i];
      const Elf64_Shdr& header = section.header;
      if ((header.sh_flags & SHF_ALLOC) == 0 || header.sh_type == SHT_NOTE || section.name == ".eh_frame" ||
          is_merged(section) || unit.places[i].is_spare_copy)
        continue;
      digest_.add(fmt::format("{} {} {} {};", header.sh_type, header.sh_flags & ~std::uint64_t{SHF_GROUP},
                              header.sh_size, header.sh_addralign));
      digest_.add(folders_.without_entry_names(section.bytes));
      unit.in_graph[i] = graph_.sections.size();
      graph_.sections.push_back({.content = digest_.finish(),
                                 .is_code = (header.sh_flags & SHF_EXECINSTR) != 0,
                                 .is_root = header.sh_size > 0 && !is_reached_by_reference_only(section.name),
                                 .address = unit.places[i].address.value_or(0),
                                 .size = header.sh_size});
    }
  }

  void add_symbols(const Unit& unit) {
    for (const Symbol& symbol : unit.symbols) {
      if (symbol.entry.st_shndx == SHN_UNDEF || unit.places[symbol.section].is_spare_copy) continue;
      if (symbol.binding() != STB_LOCAL) {
        // The default version of a symbol also answers to its plain name.
        definitions_[symbol.name.substr(0, symbol.name.find("@@"))].push_back({&unit, &symbol});
      }
      if (!unit.in_graph[symbol.section]) continue;
      CodeSection& section = graph_.sections[*unit.in_graph[symbol.section]];
      const bool is_function = symbol.type() == STT_FUNC || symbol.type() == STT_GNU_IFUNC;
      if (section.symbol.empty() && (is_function || symbol.type() == STT_OBJECT || symbol.type() == STT_TLS))
        section.symbol = symbol.name;
      if (is_function && section.is_code && unit.places[symbol.section].address &&
          symbol.entry.st_value < section.size && !is_cold_part(symbol.name))
        section.entries.push_back(symbol.entry.st_value);
    }
  }

  // Among equally strong definitions the first stands for all, and so changes with any of them.
  void add_globals() {
    for (auto& [name, rivals] : definitions_) {
      std::stable_sort(rivals.begin(), rivals.end(), [](const Definition& one, const Definition& other) {
        return one.strength() > other.strength();
      });
      SectionReference global = place_of(*rivals[0].unit, *rivals[0].symbol, 0);
      for (const Definition& rival : std::span(rivals).subspan(1)) {
        if (rival.strength() < rivals[0].strength()) break;
        SectionReference other = place_of(*rival.unit, *rival.symbol, 0);
        if (!global.target) global.outside += other.outside;
        if (global.target) graph_.sections[*global.target].references.push_back(std::move(other));
      }
      global.is_entry = is_entry(global, 0);
      graph_.globals.emplace(name, std::move(global));
    }
    for (const auto& [name, global] : graph_.globals) {
      if (global.target && graph_.sections[*global.target].key.empty())
        graph_.sections[*global.target].key = name;
    }
  }

  // A section with no global symbol goes by its group, which any object may have supplied, or else its
  // object.
  void add_keys(const Unit& unit) {
    const std::string object = folders_.neutral(unit.name);
    for (std::size_t i = 0; i < unit.sections.size(); ++i) {
      if (!unit.in_graph[i] || !graph_.sections[*unit.in_graph[i]].key.empty()) continue;
      const Section& section = unit.sections[i];
      const std::string key =
          fmt::format("{} in {}", steady_name(section.name), section.group.empty() ? object : section.group);
      const int use = ++uses_of_keys_[key];
      graph_.sections[*unit.in_graph[i]].key = use == 1 ? key : fmt::format("{} #{}", key, use);
    }
  }

  SectionReference place_of(const Unit& unit, const Symbol& symbol, std::int64_t addend) const {
    const auto value = static_cast<std::int64_t>(symbol.entry.st_value);
    if (symbol.section == 0)  // absolute or common
      return {.addend = addend, .outside = fmt::format("{} {} {}", symbol.name, value, symbol.entry.st_size)};
    const Section& section = unit.sections[symbol.section];
    if (unit.in_graph[symbol.section])
      return {.addend = value + addend, .target = unit.in_graph[symbol.section]};
    if (!is_merged(section))
      return {.addend = value + addend, .outside = fmt::format("{} of {}", section.name, section.group)};

    // An assembler refers to such a section as a whole only where the addend is the position in it.
    const auto position = static_cast<std::size_t>(symbol.type() == STT_SECTION ? addend : value);
    if (position > section.bytes.size()) throw Error("{} refers beyond its {}", unit.name, section.name);
    const auto [begin, end] = piece_around(section, position);
    const std::size_t length = std::max<std::size_t>(end, position + symbol.entry.st_size) - begin;
    return {.addend = value + addend - static_cast<std::int64_t>(begin),
            .outside = "=" + folders_.without_entry_names(section.bytes.substr(begin, length))};
  }

  std::string linked_name(const Symbol& symbol) const {
    constexpr std::string_view kReal = "__real_";
    const bool is_import = symbol.entry.st_shndx == SHN_UNDEF;
    if (is_import && link_.wrapped.contains(symbol.name)) return fmt::format("__wrap_{}", symbol.name);
    if (is_import && symbol.name.starts_with(kReal) &&
        link_.wrapped.contains(symbol.name.substr(kReal.size())))
      return std::string(symbol.name.substr(kReal.size()));
    return std::string(symbol.name.substr(0, symbol.name.find("@@")));
  }

  bool is_entry(const SectionReference& reference, std::int64_t bias) const {
    if (!reference.target) return false;
    const auto& entries = graph_.sections[*reference.target].entries;
    return std::binary_search(entries.begin(), entries.end(),
                              static_cast<std::uint64_t>(reference.addend + bias));
  }

  SectionReference resolve(const Unit& unit, const Section& from, const Elf64_Rela& relocation) const {
    const Symbol& symbol = unit.symbols.at(ELF64_R_SYM(relocation.r_info));
    SectionReference reference;
    if (symbol.binding() == STB_LOCAL) {
      reference = place_of(unit, symbol, relocation.r_addend);
    } else {
      std::string name = linked_name(symbol);
      const auto global = graph_.globals.find(name);
      reference =
          global != graph_.globals.end() ? global->second : SectionReference{.outside = std::move(name)};
      reference.addend += relocation.r_addend;
    }
    reference.offset = relocation.r_offset;
    reference.type = ELF64_R_TYPE(relocation.r_info);

    // An x86 instruction counts from its end. A jump table counts from its start, so its addends tell
    // nothing.
    constexpr std::array kRelative{R_X86_64_PC32, R_X86_64_PLT32, R_X86_64_GOTPCREL, R_X86_64_GOTPCRELX,
                                   R_X86_64_REX_GOTPCRELX};
    const bool is_relative = unit.machine == EM_X86_64
                                 ? std::ranges::count(kRelative, static_cast<int>(reference.type)) > 0
                                 : reference.type == R_AARCH64_PREL32;
    const bool is_instruction = (from.header.sh_flags & SHF_EXECINSTR) != 0;
    reference.is_entry = (is_instruction || !is_relative) && is_entry(reference, is_relative ? 4 : 0);
    return reference;
  }

  void add_references(const Unit& unit) {
    for (std::size_t i = 0; i < unit.sections.size(); ++i) {
      const Section& section = unit.sections[i];
      if (section.name == ".eh_frame") add_unwinding_rules(unit, section);
      if (!unit.in_graph[i]) continue;
      for (const Elf64_Rela& relocation : section.relocations)
        graph_.sections[*unit.in_graph[i]].references.push_back(resolve(unit, section, relocation));
    }
  }

  // Only its entry here leads from a function to its exception table. An entry is a length, the distance back
  // to the part that it shares with others, and then the function's address.
  void add_unwinding_rules(const Unit& unit, const Section& frames) {
    constexpr std::size_t kHeader = 8;
    std::map<std::uint64_t, const Elf64_Rela*> relocations;
    for (const Elf64_Rela& relocation : frames.relocations) relocations[relocation.r_offset] = &relocation;
    const auto end_of = [&](std::size_t entry) { return entry + 4 + word_at(frames.bytes, entry); };
    const auto add_entry = [&](std::size_t entry, CodeSection& function) {
      const std::string_view rules = frames.bytes.substr(0, end_of(entry)).substr(entry + kHeader);
      digest_.add(rules.substr(0, rules.find_last_not_of('\0') + 1));  // the last one is padded
      for (auto next = relocations.lower_bound(entry);
           next != relocations.end() && next->first < end_of(entry); ++next) {
        function.references.push_back(resolve(unit, frames, *next->second));
        function.references.back().offset -= entry;
      }
    };
    for (std::size_t entry = 0; entry < frames.bytes.size(); entry = end_of(entry)) {
      const auto start = relocations.find(entry + kHeader);
      if (word_at(frames.bytes, entry) == 0 || word_at(frames.bytes, entry + 4) == 0 ||
          start == relocations.end())
        continue;
      const auto owner = unit.in_graph[unit.symbols.at(ELF64_R_SYM(start->second->r_info)).section];
      if (!owner) continue;
      CodeSection& function = graph_.sections[*owner];
      digest_.add(function.content);
      add_entry(entry + 4 - word_at(frames.bytes, entry + 4), function);
      add_entry(entry, function);
      function.content = digest_.finish();
    }
  }

  const LinkInputs& link_;
  const ArmFolders& folders_;
  std::deque<Unit> units_;
  std::map<std::string_view, std::vector<Definition>> definitions_;
  std::unordered_map<std::string, int> uses_of_keys_;
  Sha256 digest_;
  CodeGraph graph_;
};

}  // namespace

CodeGraph read_linked_code(const LinkInputs& link, const ArmFolders& folders) {
  try {
    return GraphReader(link, folders).read();
  } catch (const std::out_of_range&) {
    throw Error("an object of the link is damaged");
  }
}

}  // namespace assay
