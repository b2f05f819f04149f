#pragma once

// Gives each section of a program the same address in both arms.

#include "evidence/observation/layouts.hpp"
#include "harness/project/layouts/link_map.hpp"

namespace assay {

enum class Region { code, constants, data, zeroes };

// The room for one section, which either arm may lack.
struct Slot {
  Region region = Region::code;
  std::uint64_t size = 0;  // the larger arm's
  std::uint64_t alignment = 1;
  PerArm<std::string> pattern;  // that selects it in a linker script; empty if the arm lacks it
};

// One arm's link of a program. Files below `root` are the same files as those below the other arm's.
struct Survey {
  std::string root;
  std::vector<InputSection> sections;  // with their alignments
};

// In the candidate's order, since moving callers away from their callees would cost locality.
std::vector<Slot> matched_slots(const PerArm<Survey>& surveys);

// Each slot's distance from the start of its region, which starts a page. Over a set of layouts, code that is
// aligned to 16 bytes or less starts once in each quarter of a cache line.
std::vector<std::uint64_t> slot_offsets(const std::vector<Slot>& slots, std::uint64_t seed, int layout);

// The script that puts the arm's sections there, and leaves all else to the linker's own.
std::string placement_script(const std::vector<Slot>& slots, const std::vector<std::uint64_t>& offsets,
                             Arm arm, Linker linker, bool with_data);

}  // namespace assay
