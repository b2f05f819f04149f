#pragma once

// Gives each section of a program the same address in both arms, or in all variants.

#include "evidence/observation/layouts.hpp"
#include "harness/project/layouts/link_map.hpp"

namespace assay {

enum class Region { code, constants, data, zeroes };

// The room for one section, which any build may lack.
struct Slot {
  Region region = Region::code;
  std::uint64_t size = 0;  // the largest
  std::uint64_t alignment = 1;
  std::vector<std::string> patterns;  // that select it in each build's linker script; empty if that lacks it
};

// One build's link of a program. Files below `root` are the same files as those below another's.
struct SurveyedLink {
  std::string root;
  std::vector<InputSection> sections;  // with their alignments
};

// Where the builds align a section differently: whether all get the strictest alignment, or each its own.
// Among variants, an alignment may be the very thing that is compared.
enum class SlotAlignment { strictest, own };

// In the first build's order, since moving callers away from their callees would cost locality.
std::vector<Slot> matched_slots(const std::vector<SurveyedLink>& surveys, SlotAlignment alignments);

// Each slot's distance from the start of its region, which starts a page. Over a set of layouts, code that is
// aligned to 16 bytes or less starts once in each quarter of a cache line.
std::vector<std::uint64_t> slot_offsets(const std::vector<Slot>& slots, std::uint64_t seed, int layout);

// The script that puts one build's sections there, and leaves all else to the linker's own.
std::string placement_script(const std::vector<Slot>& slots, const std::vector<std::uint64_t>& offsets,
                             std::size_t build, Linker linker, bool with_data);

}  // namespace assay
