#include "evidence/import/catch2_markup.hpp"

#include <algorithm>
#include <array>

namespace assay {
namespace {

constexpr std::string_view kXmlBlanks = " \t\r\n";
constexpr std::string_view kBenchmarkElement = "BenchmarkResults";
constexpr auto kCatch2Elements = std::to_array<std::string_view>(
    {"Catch", "Catch2TestRun", "TestCase", "Section", kBenchmarkElement, "mean", "standardDeviation",
     "failed", "Expression", "Original", "Expanded", "Exception", "FatalErrorCondition", "Failure", "Skip",
     "OverallResult", "OverallResults"});

bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '-' || c == '_';
}

std::string_view leading_name(std::string_view text) {
  return text.substr(0, std::ranges::find_if_not(text, is_name_character) - text.begin());
}

std::string_view after_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kXmlBlanks), text.size()));
}

// What follows ` name="value"`, if the text starts with such an attribute.
std::optional<std::string_view> after_attribute(std::string_view text) {
  const std::string_view start = after_blanks(text);
  const std::string_view name = leading_name(start);
  if (start.size() == text.size() || name.empty()) return std::nullopt;
  const std::string_view sign = after_blanks(start.substr(name.size()));
  if (!sign.starts_with('=')) return std::nullopt;
  const std::string_view value = after_blanks(sign.substr(1));
  if (!value.starts_with('"') && !value.starts_with('\'')) return std::nullopt;
  const std::size_t end = value.find_first_of(value[0] == '"' ? "\"<" : "'<", 1);
  if (end == std::string_view::npos || value[end] == '<') return std::nullopt;
  return value.substr(end + 1);
}

// Keeps the text valid UTF-8, and its length.
void replace_character(std::string& text, std::size_t at, char with) {
  text[at] = with;
  while (++at < text.size() && (text[at] & 0xC0) == 0x80) text[at] = ' ';
}

// Gives the length to keep of what starts with the "<" at `at`: 0 if it is no tag of Catch2's. A tag that is
// damaged is kept as far as it goes, for the parser to refuse.
std::size_t keep_tag(std::string& text, std::size_t at) {
  const std::string_view rest = std::string_view(text).substr(at);
  const std::size_t name_start = rest.starts_with("</") ? 2 : 1;
  const std::string_view name = leading_name(rest.substr(name_start));
  if (std::ranges::find(kCatch2Elements, name) == kCatch2Elements.end()) return 0;

  std::string_view tail = rest.substr(name_start + name.size());
  bool has_attributes = false;
  for (; const auto next = after_attribute(tail); has_attributes = true) tail = *next;
  const std::size_t length = rest.size() - tail.size();
  tail = after_blanks(tail);
  // Catch2 leaves this tag open after the name while it tries the benchmark out, so output lands inside.
  const bool is_interrupted = !tail.empty() && !tail.starts_with('>') && !tail.starts_with("/>");
  if (name == kBenchmarkElement && has_attributes && is_interrupted)
    replace_character(text, at + length, '>');
  return length;
}

std::size_t length_of_comment(std::string_view rest) {
  const std::size_t end = rest.find("-->");
  return end == std::string_view::npos ? rest.size() : end + 3;
}

// Catch2 writes no other references.
bool starts_with_reference(std::string_view rest) {
  return std::ranges::any_of(std::array{"&lt;", "&gt;", "&amp;", "&quot;", "&apos;"},
                             [&](std::string_view reference) { return rest.starts_with(reference); });
}

bool may_start_text(std::string_view rest) {
  const unsigned char first = rest.front();
  if (first == '&') return starts_with_reference(rest);
  if (first == ']') return !rest.starts_with("]]>");
  if (first == 0xEF) return !rest.starts_with("\uFFFE") && !rest.starts_with("\uFFFF");
  return first >= ' ' || kXmlBlanks.find(rest.front()) != std::string_view::npos;
}

}  // namespace

std::optional<std::size_t> find_catch2_root(std::string_view text, std::size_t from) {
  for (auto at = text.find("<Catch", from); at != std::string_view::npos; at = text.find("<Catch", at + 1)) {
    const std::string_view name = leading_name(text.substr(at + 1));
    if (name != "Catch" && name != "Catch2TestRun") continue;
    // Elsewhere in a line, it is part of a name in some other tool's file.
    const std::string_view before = text.substr(0, text.substr(0, at).find_last_not_of(" \t") + 1);
    if (before.empty() || before.ends_with('\n') || before.ends_with('\r') || before.ends_with("?>") ||
        before.ends_with("-->")) {
      return at;
    }
  }
  return std::nullopt;
}

std::string only_catch2_markup(std::string text, std::size_t root) {
  std::fill_n(text.begin(), root, ' ');
  for (std::size_t at = root; at < text.size();) {
    const std::string_view rest = std::string_view(text).substr(at);
    std::size_t kept = 0;
    if (rest.front() == '<') {
      kept = rest.starts_with("<!--") ? length_of_comment(rest) : keep_tag(text, at);
    } else if (may_start_text(rest)) {
      kept = 1;
    }
    if (kept == 0) replace_character(text, at, ' ');
    at += std::max<std::size_t>(kept, 1);
  }
  return text;
}

}  // namespace assay
