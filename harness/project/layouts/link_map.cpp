#include "harness/project/layouts/link_map.hpp"

#include <algorithm>
#include <charconv>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

// Removes the first word from `line`, and the blanks before it.
std::string_view take_word(std::string_view& line) {
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  const std::string_view word = line.substr(0, line.find(' '));
  line.remove_prefix(word.size());
  return word;
}

std::optional<std::uint64_t> take_number(std::string_view& line, int base) {
  std::string_view word = take_word(line);
  if (word.starts_with("0x")) word.remove_prefix(2);
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number, base);
  return error == std::errc{} && end == word.data() + word.size() ? std::optional(number) : std::nullopt;
}

// "a.o", or "libz.a(deflate.o)".
void set_origin(std::string_view origin, InputSection& section) {
  const auto bracket = origin.ends_with(')') ? origin.rfind(".a(") : std::string_view::npos;
  section.file = bracket == std::string_view::npos ? origin : origin.substr(0, bracket + 2);
  if (bracket != std::string_view::npos)
    section.member = origin.substr(bracket + 3, origin.size() - bracket - 4);
}

//  .text           0x1090   0x299                 an output section
//   .text.main     0x10a0    0xc4 a.o             an input section; a long name has a line to itself
LinkMap parse_gnu_map(const std::vector<std::string>& lines) {
  LinkMap map;
  std::string output;
  const auto is_title = [](const std::string& line) {
    return line == "Linker script and memory map" || line == "Memory map";  // gold's
  };
  for (auto next = std::ranges::find_if(lines, is_title); next != lines.end(); ++next) {
    std::string_view line = *next;
    if (line.starts_with("LOAD ")) map.loaded.emplace_back(line.substr(5));
    if (!line.empty() && !line.starts_with(' ')) output = take_word(line);
    if (!next->starts_with(" .")) continue;
    InputSection section{.output = output, .name = std::string(take_word(line))};
    if (line.empty() && next + 1 != lines.end()) line = next[1];
    const auto address = take_number(line, 16);
    const auto size = take_number(line, 16);
    if (!address || !size || trim(line).empty()) continue;
    section.address = *address;
    section.size = *size;
    set_origin(trim(line), section);
    map.sections.push_back(std::move(section));
  }
  return map;
}

//  20000 20000  930 16 .text                      address, load address, size, alignment: an output section
//  20130 20130   32 16         a.o:(.text.main)   an input section; its symbols are indented further
// mold's has no load address, and a decimal size.
LinkMap parse_lld_map(const std::vector<std::string>& lines) {
  const bool is_molds = !lines.empty() && contains(lines[0], "VMA") && !contains(lines[0], "LMA");
  constexpr std::size_t kOutputIndent = 1;
  constexpr std::size_t kInputIndent = 9;
  LinkMap map;
  std::string output;
  for (std::string_view line : lines) {
    const auto address = take_number(line, 16);
    if (!is_molds) take_word(line);
    const auto size = take_number(line, is_molds ? 10 : 16);
    const auto alignment = take_number(line, 10);
    if (!address || !size || !alignment) continue;
    const std::size_t indent = line.find_first_not_of(' ');
    line = trim(line);
    if (indent == kOutputIndent) output = line;
    const auto colon = line.rfind(":(");
    if (indent != kInputIndent || colon == std::string_view::npos || !line.ends_with(')')) continue;
    InputSection section{.output = output,
                         .name = std::string(line.substr(colon + 2, line.size() - colon - 3)),
                         .address = *address,
                         .size = *size,
                         .alignment = *alignment};
    set_origin(line.substr(0, colon), section);
    map.sections.push_back(std::move(section));
  }
  return map;
}

}  // namespace

LinkMap parse_link_map(std::string_view text, Linker linker) {
  return linker == Linker::gnu ? parse_gnu_map(split_lines(text)) : parse_lld_map(split_lines(text));
}

LinkMap parse_any_link_map(std::string_view text) {
  return parse_link_map(text, trim(text).starts_with("VMA ") ? Linker::lld : Linker::gnu);
}

}  // namespace assay
