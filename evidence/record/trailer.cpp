#include "evidence/record/trailer.hpp"

#include <strings.h>

#include <charconv>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"

namespace assay {
namespace {

constexpr std::string_view kBlanks = " \t";
constexpr std::string_view kNoBreakSpace = "\u00a0";  // what a browser may give for a space
constexpr std::string_view kRemovalWord = "removed";
constexpr std::string_view kSpecialInPattern = "\\*?";

// An opening quote and its closing one. A browser or an editor may have curled them.
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kQuotes{
    {{"\"", "\""}, {"'", "'"}, {"“", "”"}, {"‘", "’"}}};

bool is_one_of(char character, std::string_view set) { return set.find(character) != std::string_view::npos; }

void append_literal(char character, std::string& pattern) {
  if (is_one_of(character, kSpecialInPattern)) pattern += '\\';
  pattern += character;
}

// Takes a backslash and what it escapes. One that escapes nothing is a character like any other.
char take_escaped(std::string_view& text) {
  unsigned char byte = 0;
  if (text.size() >= 4 && text[1] == 'x' &&
      std::from_chars(text.data() + 2, text.data() + 4, byte, 16).ptr == text.data() + 4) {
    text.remove_prefix(4);
    return static_cast<char>(byte);
  }
  const std::size_t at = text.size() > 1 && is_one_of(text[1], "\\*?\"' ") ? 1 : 0;
  const char character = text[at];
  text.remove_prefix(at + 1);
  return character;
}

// Takes an opening quote, and gives the closing one; empty if there is none.
std::string_view take_quote(std::string_view& text) {
  for (const auto& [opening, closing] : kQuotes) {
    if (!text.starts_with(opening)) continue;
    text.remove_prefix(opening.size());
    return closing;
  }
  return {};
}

std::string take_pattern(std::string_view& text) {
  const std::string_view closing = take_quote(text);
  std::string pattern;
  while (!text.empty() && !(closing.empty() ? is_one_of(text[0], kBlanks) : text.starts_with(closing))) {
    if (text[0] == '\\') {
      append_literal(take_escaped(text), pattern);
    } else {
      pattern += text[0];
      text.remove_prefix(1);
    }
  }
  if (!text.starts_with(closing)) throw Error("the case's name lacks its closing {}", closing);
  text.remove_prefix(closing.size());
  if (!text.empty() && !is_one_of(text[0], kBlanks))
    throw Error("a space must follow the quoted name; write a quote within it as \\{}", closing);
  if (pattern.empty()) throw Error("it names no case");
  return valid_utf8(pattern);
}

std::string take_word(std::string_view& text) {
  text = trim(text);
  std::string word(text.substr(0, text.find_first_of(kBlanks)));
  text = trim(text.substr(word.size()));
  return word;
}

std::optional<double> take_limit(std::string_view& text) {
  std::string word = take_word(text);
  if (word.empty()) throw Error("it has no limit and no reason");
  if (word.size() == kRemovalWord.size() && ::strncasecmp(word.data(), kRemovalWord.data(), word.size()) == 0)
    return std::nullopt;
  if (text.starts_with('%')) word += take_word(text);
  try {
    return parse_percent(word);
  } catch (const Error&) {
    throw Error(
        "its limit, '{}', is neither a percentage such as 15% or 2.5% nor the word {}. A name with "
        "spaces needs quotes",
        abbreviate(printable(word), 40), kRemovalWord);
  }
}

std::size_t length_of_character(std::string_view text, std::size_t at) {
  std::size_t end = at + 1;
  while (end < text.size() && (text[end] & 0xC0) == 0x80) ++end;
  return end - at;
}

}  // namespace

Acceptance parse_acceptance(std::string_view text) {
  const std::string with_plain_spaces = replace_all(text, kNoBreakSpace, " ");
  text = trim(with_plain_spaces);
  Acceptance acceptance;
  acceptance.pattern = take_pattern(text);
  acceptance.limit = take_limit(text);
  acceptance.reason = valid_utf8(text);
  if (acceptance.reason.empty()) throw Error("it gives no reason");
  return acceptance;
}

std::string written_pattern(std::string_view pattern) {
  std::string text;
  for (std::size_t at = 0; at < pattern.size(); at += length_of_character(pattern, at)) {
    const std::string_view character = pattern.substr(at, length_of_character(pattern, at));
    if (printable(character) == character && character != kNoBreakSpace) {
      text += character == "\"" ? "\\\"" : character;
    } else {
      for (const char byte : character) text += "\\x" + to_hex({&byte, 1});
    }
  }
  std::string_view start = pattern;
  return contains(text, " ") || !take_quote(start).empty() ? '"' + text + '"' : text;
}

std::string written_limit(std::optional<double> limit) {
  return limit ? fmt::format("{:.10g}%", *limit * 100) : std::string(kRemovalWord);
}

std::string acceptance_text(const Acceptance& acceptance) {
  return fmt::format("{} {} {}", written_pattern(acceptance.pattern), written_limit(acceptance.limit),
                     printable(acceptance.reason));
}

std::string pattern_for_name(std::string_view name) {
  std::string pattern;
  for (const char character : valid_utf8(name)) append_literal(character, pattern);
  return pattern;
}

std::string pattern_as_name(std::string_view pattern) {
  std::string name;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '\\' && at + 1 < pattern.size()) ++at;
    name += pattern[at];
  }
  return name;
}

bool pattern_matches(std::string_view pattern, std::string_view name) {
  const std::string text = valid_utf8(name);  // as it is stored
  struct Place {
    std::size_t in_pattern = 0;
    std::size_t in_text = 0;
  };
  Place at;
  std::optional<Place> after_star;  // only the last star ever needs to take more
  while (at.in_text < text.size()) {
    const std::string_view rest = pattern.substr(at.in_pattern);
    const std::size_t escape = rest.size() > 1 && rest[0] == '\\' ? 1 : 0;
    if (rest.starts_with('*')) {
      ++at.in_pattern;
      after_star = at;
    } else if (rest.starts_with('?')) {
      at = {at.in_pattern + 1, at.in_text + length_of_character(text, at.in_text)};
    } else if (!rest.empty() && rest[escape] == text[at.in_text]) {
      at = {at.in_pattern + escape + 1, at.in_text + 1};
    } else if (after_star) {
      after_star->in_text += length_of_character(text, after_star->in_text);
      at = *after_star;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', at.in_pattern) == std::string_view::npos;
}

}  // namespace assay
