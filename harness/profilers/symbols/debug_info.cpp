#include "harness/profilers/symbols/debug_info.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "evidence/base/descriptor.hpp"
#include "evidence/base/paths.hpp"
#include "harness/profilers/symbols/function_name.hpp"

namespace assay {
namespace {

// Deeper nesting, or a longer chain of references, is a loop in a damaged file.
constexpr int kDeepestNesting = 200;

// Address ranges with a value each. Ranges are disjoint or identical.
template <class Value>
class RangeIndex {
 public:
  // The linker leaves the ranges of discarded functions at or near 0, below `lowest`.
  void add(Dwarf_Die& die, std::uint64_t lowest, Value value) {
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &begin, &end)) > 0;) {
      if (begin >= lowest && begin < end) ranges_.push_back({begin, end, value});
    }
  }

  void sort() {
    std::stable_sort(ranges_.begin(), ranges_.end(),
                     [](const Range& a, const Range& b) { return a.begin < b.begin; });
  }

  const Value* find(std::uint64_t address) const {
    const auto after = std::partition_point(ranges_.begin(), ranges_.end(),
                                            [address](const Range& range) { return range.begin <= address; });
    return after != ranges_.begin() && address < (after - 1)->end ? &(after - 1)->value : nullptr;
  }

 private:
  struct Range {
    std::uint64_t begin;
    std::uint64_t end;
    Value value;
  };
  std::vector<Range> ranges_;
};

template <class Visit>
void for_each_child(Dwarf_Die& parent, Visit visit) {
  Dwarf_Die child;
  for (int status = dwarf_child(&parent, &child); status == 0; status = dwarf_siblingof(&child, &child))
    visit(child);
}

const char* text_attribute(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
}

std::optional<Dwarf_Word> number_attribute(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  if (dwarf_formudata(dwarf_attr(&die, name, &attribute), &number) != 0) return std::nullopt;
  return number;
}

std::string_view symbol_of(Dwarf_Die& function) {
  const char* symbol = text_attribute(function, DW_AT_linkage_name);
  if (symbol == nullptr) symbol = text_attribute(function, DW_AT_MIPS_linkage_name);
  return symbol != nullptr ? symbol : "";
}

// The entry that stands among the function's scopes: a definition or an inlined copy may be anywhere.
Dwarf_Die declaration_of(Dwarf_Die die) {
  for (int step = 0; step < kDeepestNesting; ++step) {
    Dwarf_Attribute link;
    if (dwarf_attr(&die, DW_AT_abstract_origin, &link) == nullptr &&
        dwarf_attr(&die, DW_AT_specification, &link) == nullptr) {
      break;
    }
    Dwarf_Die target;
    if (dwarf_formref_die(&link, &target) == nullptr) break;
    die = target;
  }
  return die;
}

bool is_type_tag(int tag) {
  return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

// The calls that were inlined into `scope` around `address`, outermost first.
void add_inlined_calls(Dwarf_Die scope, std::uint64_t address, std::vector<Dwarf_Die>& chain, int depth = 0) {
  if (depth > kDeepestNesting) return;
  const std::size_t before = chain.size();
  for_each_child(scope, [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    if (chain.size() > before || (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block)) return;
    const bool has_code =
        dwarf_hasattr(&child, DW_AT_low_pc) != 0 || dwarf_hasattr(&child, DW_AT_ranges) != 0;
    if (has_code && dwarf_haspc(&child, address) != 1) return;
    if (tag == DW_TAG_inlined_subroutine) chain.push_back(child);
    add_inlined_calls(child, address, chain, depth + 1);
  });
}

struct CompileUnit {
  Dwarf_Die with_lines;  // the skeleton, if the rest is in a .dwo file
  Dwarf_Die with_entries;
  bool is_read = false;
  std::optional<DebugGap> gap;
  RangeIndex<Dwarf_Die> functions;
};

class DwarfReader final : public DebugInfo {
 public:
  DwarfReader(Dwarf* dwarf, fs::path path, std::uint64_t lowest_code)
      : dwarf_(dwarf, dwarf_end), path_(std::move(path)), lowest_code_(lowest_code) {
    // Each unit says where its code is. .debug_aranges would be quicker, but clang does not write it.
    Dwarf_CU* unit = nullptr;
    Dwarf_Die die;
    std::uint8_t type = 0;
    while (dwarf_get_units(dwarf, unit, &unit, nullptr, &type, &die, nullptr) == 0) {
      if (type != DW_UT_compile && type != DW_UT_skeleton) continue;
      units_.push_back({die, die});
      units_by_address_.add(die, lowest_code_, &units_.back());
    }
    units_by_address_.sort();
  }

  bool is_empty() const { return units_.empty(); }

  std::vector<SourceFrame> frames_at(std::uint64_t address) override {
    CompileUnit* const* found = units_by_address_.find(address);
    if (found == nullptr) return {};
    CompileUnit& unit = **found;
    if (!unit.is_read) read_unit(unit);

    SourceFrame place = line_at(unit, address);
    place.gap = unit.gap;
    const Dwarf_Die* function = unit.functions.find(address);
    if (function == nullptr) return {place};
    std::vector<Dwarf_Die> chain{*function};
    add_inlined_calls(*function, address, chain);

    std::vector<SourceFrame> frames;
    for (; !chain.empty(); chain.pop_back()) {
      place.function = name_of(chain.back());
      place.symbol = symbol_of(chain.back());
      frames.push_back(std::exchange(place, call_site_of(unit, chain.back())));
    }
    return frames;
  }

 private:
  // Where a function, class or namespace is declared.
  struct Nesting {
    Dwarf_Die parent;
    int unnamed_number;  // among the unnamed classes of its parent, from 1
  };

  // libdw reads a .dwp from 0.191 on.
  DebugGap why_unread(Dwarf_Die& skeleton) const {
    const char* name = text_attribute(skeleton, DW_AT_dwo_name);
    if (name == nullptr) name = text_attribute(skeleton, DW_AT_GNU_dwo_name);
    const char* folder = text_attribute(skeleton, DW_AT_comp_dir);
    const auto dwo =
        name != nullptr ? ObjectFile::open(fs::path(folder != nullptr ? folder : "") / name) : std::nullopt;
    if (dwo && has_unreadable_compression(*dwo)) return DebugGap::compression;
    return is_present(path_.string() + ".dwp") ? DebugGap::dwp_file : DebugGap::dwo_file;
  }

  void read_unit(CompileUnit& unit) {
    unit.is_read = true;
    std::uint8_t type = 0;
    Dwarf_Die split{};
    dwarf_cu_info(unit.with_lines.cu, nullptr, &type, nullptr, &split, nullptr, nullptr, nullptr);
    if (type == DW_UT_skeleton && split.addr != nullptr) unit.with_entries = split;
    if (type == DW_UT_skeleton && split.addr == nullptr) unit.gap = why_unread(unit.with_lines);
    nested_units_.insert(unit.with_entries.addr);
    int unnamed = 0;
    read_scope(unit.with_entries, unit.with_entries, &unit.functions, unnamed, 0);
    unit.functions.sort();
  }

  // `owner` is `scope`, or what names it if it is a block.
  void read_scope(Dwarf_Die& scope, const Dwarf_Die& owner, RangeIndex<Dwarf_Die>* functions, int& unnamed,
                  int depth) {
    if (depth > kDeepestNesting) return;
    for_each_child(scope, [&](Dwarf_Die& child) {
      const int tag = dwarf_tag(&child);
      if (tag == DW_TAG_lexical_block) read_scope(child, owner, functions, unnamed, depth + 1);
      if (tag != DW_TAG_subprogram && tag != DW_TAG_namespace && !is_type_tag(tag)) return;
      const bool is_unnamed_type = is_type_tag(tag) && dwarf_diename(&child) == nullptr;
      nesting_[child.addr] = {owner, is_unnamed_type ? ++unnamed : 0};
      if (tag == DW_TAG_subprogram && functions != nullptr) functions->add(child, lowest_code_, child);
      int unnamed_inside = 0;
      read_scope(child, child, functions, unnamed_inside, depth + 1);
    });
  }

  // After link-time optimisation or dwz, declarations lie in units that have no code.
  const Nesting* nesting_of(Dwarf_Die& declaration) {
    Dwarf_Die unit;
    if (dwarf_diecu(&declaration, &unit, nullptr, nullptr) != nullptr &&
        nested_units_.insert(unit.addr).second) {
      int unnamed = 0;
      read_scope(unit, unit, nullptr, unnamed, 0);
    }
    const auto found = nesting_.find(declaration.addr);
    return found != nesting_.end() ? &found->second : nullptr;
  }

  const std::string& name_of(Dwarf_Die scope, int depth = 0) {
    Dwarf_Die declaration = declaration_of(scope);
    if (const auto known = names_.find(declaration.addr); known != names_.end()) return known->second;
    const std::string_view symbol = symbol_of(scope);
    std::string name =
        symbol.starts_with("_Z") ? function_name(symbol) : name_from_scopes(declaration, depth);
    return names_[declaration.addr] = std::move(name);
  }

  // GCC gives no mangled name to functions with internal linkage.
  std::string name_from_scopes(Dwarf_Die& declaration, int depth) {
    const Nesting* nesting = nesting_of(declaration);
    const char* own = dwarf_diename(&declaration);
    std::string name = own != nullptr ? own : "";
    if (own == nullptr && dwarf_tag(&declaration) == DW_TAG_namespace) name = "(anonymous namespace)";
    if (nesting == nullptr || depth > kDeepestNesting) return name;
    if (nesting->unnamed_number != 0) name = fmt::format("{{lambda#{}}}", nesting->unnamed_number);

    Dwarf_Die parent = nesting->parent;
    const int parent_tag = dwarf_tag(&parent);
    if (parent_tag == DW_TAG_compile_unit || parent_tag == DW_TAG_partial_unit || name.empty()) return name;
    return name_of(parent, depth + 1) + "::" + name;
  }

  static std::string source_path(CompileUnit& unit, const char* file) {
    if (file == nullptr) return "";
    const char* folder = text_attribute(unit.with_lines, DW_AT_comp_dir);
    // A build that maps its folders to relative ones has put the folder into the file's name already.
    const bool needs_folder = folder != nullptr && folder[0] == '/';
    return (needs_folder ? fs::path(folder) / file : fs::path(file)).lexically_normal().string();
  }

  static SourceFrame line_at(CompileUnit& unit, std::uint64_t address) {
    SourceFrame place;
    if (Dwarf_Line* line = dwarf_getsrc_die(&unit.with_lines, address)) {
      place.file = source_path(unit, dwarf_linesrc(line, nullptr, nullptr));
      dwarf_lineno(line, &place.line);
    }
    return place;
  }

  static SourceFrame call_site_of(CompileUnit& unit, Dwarf_Die& call) {
    SourceFrame place;
    Dwarf_Files* files = nullptr;
    const std::optional<Dwarf_Word> file = number_attribute(call, DW_AT_call_file);
    if (file && dwarf_getsrcfiles(&unit.with_lines, &files, nullptr) == 0) {
      place.file = source_path(unit, dwarf_filesrc(files, *file, nullptr, nullptr));
      place.line = static_cast<int>(number_attribute(call, DW_AT_call_line).value_or(0));
    }
    return place;
  }

  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_;
  fs::path path_;
  std::uint64_t lowest_code_;
  std::deque<CompileUnit> units_;
  RangeIndex<CompileUnit*> units_by_address_;
  std::unordered_set<const void*> nested_units_;
  std::unordered_map<const void*, Nesting> nesting_;
  std::unordered_map<const void*, std::string> names_;
};

std::uint64_t lowest_code_address(const ObjectFile& file) {
  std::uint64_t lowest = UINT64_MAX;
  for (Elf_Scn* scn = elf_nextscn(file.handle(), nullptr); scn != nullptr;
       scn = elf_nextscn(file.handle(), scn)) {
    GElf_Shdr header{};
    if (gelf_getshdr(scn, &header) != nullptr && (header.sh_flags & SHF_EXECINSTR) != 0) {
      lowest = std::min(lowest, header.sh_addr);
    }
  }
  return lowest;
}

// libdw looks beside a file for its .dwo, .dwp and dwz files, but learns its folder only from a descriptor.
// Null if the file has gone or changed since it was mapped.
Dwarf* dwarf_at_path_of(const ObjectFile& file) {
  const std::string build_id = file.build_id();
  const Descriptor descriptor(::open(file.path().c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  Dwarf* dwarf = descriptor ? dwarf_begin(descriptor.get(), DWARF_C_READ) : nullptr;
  if (dwarf == nullptr) return nullptr;
  Elf* elf = dwarf_getelf(dwarf);
  std::size_t size = 0;
  const char* bytes = elf_cntl(elf, ELF_C_FDREAD) == 0 ? elf_rawfile(elf, &size) : nullptr;
  const bool is_same =
      bytes != nullptr && size == file.content().size() &&
      (build_id.empty() ? file.content() == std::string_view(bytes, size) : build_id_of(elf) == build_id);
  if (is_same) return dwarf;
  dwarf_end(dwarf);
  return nullptr;
}

}  // namespace

std::unique_ptr<DebugInfo> DebugInfo::open(const ObjectFile& file) {
  Dwarf* dwarf = dwarf_at_path_of(file);
  if (dwarf == nullptr) dwarf = dwarf_begin_elf(file.handle(), DWARF_C_READ, nullptr);
  if (dwarf == nullptr) return nullptr;
  auto reader = std::make_unique<DwarfReader>(dwarf, file.path(), lowest_code_address(file));
  if (reader->is_empty()) return nullptr;
  return reader;
}

bool has_unreadable_compression(const ObjectFile& file) {
  Elf* elf = file.handle();
  for (Elf_Scn* scn = elf_nextscn(elf, nullptr); scn != nullptr; scn = elf_nextscn(elf, scn)) {
    GElf_Chdr header{};
    // A linker compresses all sections in one way, so the first one tells.
    if (gelf_getchdr(scn, &header) != nullptr)
      return header.ch_type != ELFCOMPRESS_ZLIB && elf_compress(scn, 0, 0) < 0;
  }
  return false;
}

}  // namespace assay
