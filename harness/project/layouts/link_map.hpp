#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace assay {

// The linkers that take a script which adds to their own.
enum class Linker { gnu, lld };

// One section of one object, as a link placed it.
struct InputSection {
  std::string output;  // the section of the linked file that holds it
  std::string file;    // an object, or an archive
  std::string member;  // of the archive
  std::string name;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::uint64_t alignment = 0;  // 0 if the map does not say, as GNU ld's does not
};

struct LinkMap {
  std::vector<InputSection> sections;  // in the order of their addresses
  std::vector<std::string> loaded;     // the files that GNU ld read, with those that it had made for it
};

// Reads what -Map wrote in the C locale. Lines that it does not understand are left out.
LinkMap parse_link_map(std::string_view text, Linker linker);

// The same for the map of GNU ld, lld, gold or mold, whichever it is.
LinkMap parse_any_link_map(std::string_view text);

}  // namespace assay
