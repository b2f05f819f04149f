#include "harness/project/layouts/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <map>
#include <set>

#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"
#include "evidence/stats/random.hpp"

namespace assay {
namespace {

constexpr std::uint64_t kCacheLine = 64;
constexpr std::uint64_t kPageBytes = 4096;
constexpr std::array kRegions{Region::code, Region::constants, Region::data, Region::zeroes};

std::uint64_t rounded_up(std::uint64_t value, std::uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

// Absent for what stays where the linker puts it: literals, which it merges; what it makes itself; and the
// start-up files, whose sections the placed ones are inserted beside.
std::optional<Region> region_of(const InputSection& section) {
  const std::string file = fs::path(section.file).filename();
  const bool is_start_up = section.member.empty() && contains(file, "crt") && section.file.starts_with('/') &&
                           !contains(section.file, "/CMakeFiles/");
  const bool is_merged = std::ranges::any_of(std::array{".str1.", ".str2.", ".str4.", ".cst"},
                                             [&](const char* part) { return contains(section.name, part); });
  if (section.size == 0 || is_start_up || is_merged || file.starts_with('<')) return std::nullopt;
  for (const auto& [output, region] :
       {std::pair(".text", Region::code), std::pair(".rodata", Region::constants),
        std::pair(".data", Region::data), std::pair(".data.rel.ro", Region::data),
        std::pair(".bss", Region::zeroes)}) {
    if (section.output == output && section.name.starts_with(output)) return region;
  }
  return std::nullopt;
}

// A script has no escapes that both linkers read, so any doubtful byte is left to a wildcard.
std::string as_pattern(std::string name) {
  const auto is_doubtful = [](char c) {
    return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') &&
           !contains("_./$+-", {&c, 1});
  };
  std::ranges::replace_if(name, is_doubtful, '?');
  return name;
}

// GNU ld would take a name without a wildcard for one more file to link.
std::string file_pattern(const InputSection& section) {
  const std::string file = "?" + as_pattern(section.file).substr(1);
  return section.member.empty() ? file : file + ":" + as_pattern(section.member);
}

// The names that some build has in several files, as static functions may. Any other is the same
// section wherever it is, as an inline function is in whichever object came first.
std::set<std::string> ambiguous_names(const std::vector<SurveyedLink>& surveys) {
  std::set<std::string> ambiguous;
  for (const SurveyedLink& survey : surveys) {
    std::set<std::string> seen;
    for (const InputSection& section : survey.sections) {
      if (std::string name = as_pattern(section.name); !seen.insert(name).second) ambiguous.insert(name);
    }
  }
  return ambiguous;
}

std::uint64_t quarter_of_line(std::uint64_t bits, int layout) {
  std::array<std::uint64_t, kLayoutsPerSet> quarters{0, 1, 2, 3};
  for (std::size_t left = quarters.size(); left > 1; bits /= left--)
    std::swap(quarters[left - 1], quarters[bits % left]);
  return quarters.at(layout % kLayoutsPerSet);
}

std::uint64_t place_code(std::uint64_t end, std::uint64_t alignment, std::uint64_t bits_of_set, int layout) {
  constexpr std::uint64_t kQuarter = kCacheLine / kLayoutsPerSet;
  if (alignment >= kCacheLine) return rounded_up(end, alignment);
  const std::uint64_t in_line =
      (quarter_of_line(bits_of_set, layout) * kQuarter + (bits_of_set >> 32) % kQuarter) / alignment *
      alignment;
  return end + (in_line - end) % kCacheLine;
}

struct RegionSyntax {
  const char* name;
  const char* insertion;
  std::uint64_t alignment;
};

RegionSyntax syntax_of(Region region, Linker linker) {
  // Without address randomisation, a branch predictor sees more bits than those within a page.
  if (region == Region::code) return {".text.placed", "BEFORE .text", 16 * kPageBytes};
  // lld knows only the sections that have some input, which .rodata may not.
  if (region == Region::constants)
    return {".rodata.placed", linker == Linker::lld ? "BEFORE .text" : "BEFORE .rodata", kPageBytes};
  return region == Region::data ? RegionSyntax{".data.placed", "BEFORE .data", kPageBytes}
                                : RegionSyntax{".bss.placed", "AFTER .bss", kPageBytes};
}

}  // namespace

std::vector<Slot> matched_slots(const std::vector<SurveyedLink>& surveys, SlotAlignment alignments) {
  const std::set<std::string> ambiguous = ambiguous_names(surveys);
  std::list<Slot> slots;
  std::map<std::string, std::list<Slot>::iterator> by_key;
  std::map<std::string, std::uint64_t> least_alignments;
  for (std::size_t build = 0; build < surveys.size(); ++build) {
    std::map<std::string, std::uint64_t> sizes;  // one pattern may select several sections
    auto after_last = slots.begin();
    for (const InputSection& section : surveys[build].sections) {
      const auto region = region_of(section);
      if (!region) continue;
      const std::string name = as_pattern(section.name);
      const bool needs_file = ambiguous.contains(name);
      const std::string file = rename_folders(section.file, {{surveys[build].root, ""}});
      const std::string key =
          needs_file ? fmt::format("{}:{}:{}", as_pattern(file), as_pattern(section.member), name) : name;
      auto [entry, is_new] = by_key.try_emplace(key);
      if (is_new)
        entry->second = slots.insert(
            after_last, {.region = *region, .patterns = std::vector<std::string>(surveys.size())});
      Slot& slot = *entry->second;
      after_last = std::next(entry->second);
      sizes[key] = rounded_up(sizes[key], section.alignment) + section.size;
      slot.size = std::max(slot.size, sizes[key]);
      slot.alignment = std::max(slot.alignment, section.alignment);
      slot.patterns[build] = fmt::format("{}({})", needs_file ? file_pattern(section) : "*", name);
      least_alignments[key] = is_new ? section.alignment : std::min(least_alignments[key], section.alignment);
    }
  }
  if (alignments == SlotAlignment::strictest) return {slots.begin(), slots.end()};
  // The linker moves a section that needs more to the next place that suits it.
  for (const auto& [key, least] : least_alignments) {
    Slot& slot = *by_key.at(key);
    slot.size += slot.alignment - least;
    slot.alignment = least;
  }
  return {slots.begin(), slots.end()};
}

std::vector<std::uint64_t> slot_offsets(const std::vector<Slot>& slots, std::uint64_t seed, int layout) {
  constexpr std::uint64_t kMostUnitsOfPadding = 3;
  const std::uint64_t of_layout = stats::splitmix64(seed, layout);
  const std::uint64_t of_set = stats::splitmix64(~seed, layout / kLayoutsPerSet);
  std::array<std::uint64_t, kRegions.size()> ends{};
  for (std::size_t i = 0; i < ends.size(); ++i)
    ends.at(i) = stats::splitmix64(~of_layout, i) % (kPageBytes / kCacheLine) * kCacheLine;
  std::vector<std::uint64_t> offsets;
  for (const Slot& slot : slots) {
    std::uint64_t& end = ends.at(static_cast<std::size_t>(slot.region));
    const std::uint64_t units = stats::splitmix64(of_layout, offsets.size()) % (kMostUnitsOfPadding + 1);
    offsets.push_back(slot.region == Region::code
                          ? place_code(end, slot.alignment, stats::splitmix64(of_set, offsets.size()), layout)
                          : rounded_up(end + units * std::min(slot.alignment, kCacheLine), slot.alignment));
    end = offsets.back() + slot.size;
  }
  return offsets;
}

std::string placement_script(const std::vector<Slot>& slots, const std::vector<std::uint64_t>& offsets,
                             std::size_t build, Linker linker, bool with_data) {
  std::string script;
  for (const Region region : kRegions) {
    auto [name, insertion, alignment] = syntax_of(region, linker);
    // Inside a section, GNU ld counts from its start, and lld from the file's.
    const std::string origin = linker == Linker::lld ? fmt::format("ADDR({}) + ", name) : "";
    std::string body;
    std::uint64_t end = 0;
    for (std::size_t i = 0; i < slots.size(); ++i) {
      if (slots[i].region != region) continue;
      alignment = std::max(alignment, slots[i].alignment);
      end = offsets[i] + slots[i].size;
      if (!slots[i].patterns[build].empty())
        body += fmt::format("  . = {}{:#x}; {}\n", origin, offsets[i], slots[i].patterns[build]);
    }
    if (body.empty() || (region != Region::code && !with_data)) continue;
    script += fmt::format("SECTIONS {{ {} ALIGN({:#x}) : {{\n{}  . = {}{:#x};\n}} }} INSERT {};\n", name,
                          alignment, body, origin, end, insertion);
  }
  return script;
}

}  // namespace assay
